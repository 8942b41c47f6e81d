// The advised change, in the one form that its reader needs: that of the code which owns the table, or else commands.

import type { AdvisedChange } from '../advice/proposal.ts';
import type { CodeOwner, Dialect } from '../model/code.ts';
import type { Advice } from '../review/result.ts';
import { atMost, type Content, code, commands, folded, list, paragraph, section } from './blocks.ts';
import { ownedText } from './owner.ts';

/** With more commands than this, the way back is folded. */
const SHOWN_COMMANDS = 18;
/** Enough for a table and one GSI with all four lines scaled. */
const SHOWN_EDITS = 6;

const DIALECTS: Record<Dialect, string> = { cloudFormation: 'CloudFormation', cdk: 'CDK', terraform: 'Terraform' };
const ALL_DIALECTS = Object.keys(DIALECTS) as Dialect[];

const isLong = ({ commands, wayBack }: AdvisedChange): boolean => commands.length + wayBack.length > SHOWN_COMMANDS;

const inCode = (change: AdvisedChange, isBrief: boolean): Content =>
  section(
    'If code owns this table, change the code instead: a deployment can undo the commands',
    ALL_DIALECTS.map((dialect) =>
      isBrief
        ? section(`In ${DIALECTS[dialect]}`, list(atMost(SHOWN_EDITS, change.edits[dialect]).flat()))
        : folded(`The same in ${DIALECTS[dialect]}`, code(change[dialect])),
    ),
  );

const unownedSections = ({ change, meanwhile }: Advice, isBrief: boolean): Content => [
  meanwhile && section('Meanwhile', commands(...meanwhile.commands), inCode(meanwhile, isBrief)),
  change &&
    section(
      'The change, in order (nothing has been changed)',
      commands(...change.commands),
      section({ title: 'The way back', isFolded: isLong(change) }, commands(...change.wayBack)),
      inCode(change, isBrief),
    ),
];

function ownedSections({ change, meanwhile }: Advice, owner: CodeOwner): Content {
  const { tool, dialect } = owner;
  const isBorrowed = dialect === 'terraform' && !['Terraform', 'OpenTofu'].includes(tool);
  const lead = paragraph(
    `${ownedText(owner)}, and a deployment can undo a CLI command. Make the change in its code.${isBorrowed ? " Its settings are Terraform's, in its own spelling." : ''}`,
    'warning',
  );
  const parts = (one: AdvisedChange): Content => [
    code(one[dialect]),
    folded('The same as commands, which the code must follow', commands(...one.commands)),
  ];
  return [
    meanwhile && section(`Meanwhile, in ${DIALECTS[dialect]}`, lead, parts(meanwhile)),
    change &&
      section(
        `The change, in ${DIALECTS[dialect]} (nothing has been changed)`,
        !meanwhile && lead,
        parts(change),
        folded('The way back as commands, which the code must follow', commands(...change.wayBack)),
      ),
  ];
}

export const changeSections = (advice: Advice, isBrief: boolean): Content =>
  advice.owner ? ownedSections(advice, advice.owner) : unownedSections(advice, isBrief);

export function workingHint({ change, owner }: Advice): string {
  if (!change) return 'Add --working to see how this was worked out.';
  const undo = isLong(change) ? 'the commands that undo the change, ' : '';
  const hidden = owner
    ? 'the change and its way back as commands'
    : `${undo}the whole CloudFormation, CDK and Terraform`;
  return `Add --working to see ${hidden}, and how this was worked out.`;
}
