// The comment that heads a change in code: what it alters, and what whoever merges it has to keep or do first.

import { unique } from '../../../base/lists.ts';
import { sentences } from '../../../base/text.ts';
import { type Blueprint, isGlobal } from './blueprint.ts';
import { escaped } from './literal.ts';

export type Notes = readonly (string | false | null | undefined)[];

/** The text holds names, so nothing in it can end the line. */
const comment = (mark: string, text: string, indent = ''): string[] =>
  (escaped(text, (hex) => `\\u{${hex}}`).match(/\S.{0,104}(?=\s|$)|\S+/g) ?? []).map(
    (line, i) => `${mark} ${i === 0 ? indent : indent.replace(/./g, ' ')}${line}`,
  );

function commonNotes(blueprint: Blueprint): Notes {
  const { attributes, lines, sites, isSwitch, mode } = blueprint;
  const untyped = attributes.filter(({ isAssumed }) => isAssumed).map(({ name }) => name);
  const unread = unique(lines.flatMap(({ scaling, replica }) => (scaling?.isAssumed && replica) || []));
  const ofReplicas = isGlobal(blueprint) ? ", nor the replicas' own deletion protection and read maximums" : '';
  return [
    `tablewise does not know the TTL, tags, point-in-time recovery, resource policy, Kinesis stream or Contributor Insights${ofReplicas}. Keep yours, or the deployment removes them.`,
    sites.some(({ isReclassed }) => isReclassed) &&
      'The capacity here is as it is today. If you are changing that too, keep yours.',
    untyped.length > 0 &&
      `CHECK THE KEY TYPES: the description gave none for ${untyped.join(', ')}, so string is assumed. A wrong type replaces the table.`,
    sites[0].kmsKey &&
      sites.some(({ kmsKey }) => !kmsKey) &&
      `KEEP YOUR ENCRYPTION SETTINGS: not every replica's KMS key was described. That of ${sites[0].region} is ${sites[0].kmsKey}.`,
    unread.length > 0 &&
      `Auto scaling in ${unread.join(', ')} was not read, and is assumed to be as in ${sites[0].region}.`,
    isSwitch &&
      mode === 'on-demand' &&
      lines.some(({ warm }) => warm) &&
      'Deploy the warm throughput first, and the switch once the table has warmed.',
  ];
}

/** `notes` are the dialect's own. The first says where the code goes. */
export function heading(
  mark: string,
  blueprint: Blueprint,
  edits: readonly string[],
  [first, ...notes]: Notes,
): string[] {
  return [
    ...comment(mark, first || ''),
    `${mark} What changes:`,
    ...edits.flatMap((edit) => comment(mark, edit, '- ')),
    mark,
    ...sentences(...notes, ...commonNotes(blueprint)).flatMap((note) => comment(mark, note)),
  ];
}

/** For CloudFormation, and so for the CDK, which cannot create a target that is there already. */
export function targetNotes({ lines, mode }: Blueprint, keep: string): Notes {
  const existing = lines.filter(({ was }) => was.scaling);
  if (mode === 'on-demand')
    return [
      existing.length > 0 &&
        'Deregister any scaling target that was made outside the stack, or its old range comes back with the next switch.',
    ];
  return [
    existing.some(({ scaling }) => scaling) &&
      `The table has scaling targets already. If the stack made them, ${keep}. If not, import or deregister them first, or the deployment fails with "already exists".`,
  ];
}
