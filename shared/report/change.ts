// The advised change, as its reader has to make it.

import type { AdvisedChange } from '../advice/proposal.ts';
import type { Advice } from '../review/result.ts';
import { type Content, code, commands, folded, section } from './blocks.ts';

/** With more commands than this, the way back is folded. */
const SHOWN_COMMANDS = 18;

const isLong = ({ commands, wayBack }: AdvisedChange): boolean => commands.length + wayBack.length > SHOWN_COMMANDS;

export const changeSections = ({ change, meanwhile }: Advice): Content => [
  meanwhile && section('Meanwhile', commands(...meanwhile.commands)),
  change &&
    section(
      'The change, in order (nothing has been changed)',
      commands(...change.commands),
      section({ title: 'The way back', isFolded: isLong(change) }, commands(...change.wayBack)),
      folded('The same in Terraform', code(change.terraform)),
    ),
];

export function workingHint({ change }: Advice): string {
  if (!change) return 'Add --working to see how this was worked out.';
  const undo = isLong(change) ? 'the commands that undo the change, ' : '';
  return `Add --working to see ${undo}the Terraform${undo && ','} and how this was worked out.`;
}
