// The advised change, in the one form that its reader needs: that of the code which owns the table, or else commands.

import type { AdvisedChange } from '../advice/proposal.ts';
import type { CodeDialect, CodeOwner } from '../model/code.ts';
import type { Command } from '../model/command.ts';
import type { Advice } from '../review/result.ts';
import { atMost, type Content, code, commands, folded, list, paragraph, section } from './blocks.ts';
import { followText, ownedText } from './owner.ts';

/** With more commands than this, the way back is folded. */
const SHOWN_COMMANDS = 18;
/** Enough for a table and one GSI with all four lines scaled. */
const SHOWN_EDITS = 6;

const DIALECTS: Record<CodeDialect, string> = { cloudFormation: 'CloudFormation', cdk: 'CDK', terraform: 'Terraform' };
const ALL_DIALECTS = Object.keys(DIALECTS) as CodeDialect[];

const isLong = ({ commands, wayBack }: AdvisedChange): boolean => commands.length + wayBack.length > SHOWN_COMMANDS;

/** Throttling cannot wait for a deployment, and its reader cannot wait for three dialects. */
const isUrgent = ({ findings }: Advice): boolean =>
  findings.some(({ stage, severity }) => stage === 'throttling' && severity === 'critical');

const editsIn = ({ edits }: AdvisedChange, dialect: CodeDialect): Content =>
  section(`In ${DIALECTS[dialect]}`, list(atMost(SHOWN_EDITS, edits[dialect]).flat()));

const wholeIn = (change: AdvisedChange, dialect: CodeDialect): Content =>
  folded(`The same in ${DIALECTS[dialect]}`, code(change[dialect]));

const ifOwned = (...content: Content[]): Content =>
  section('If code owns this table, change the code instead: a deployment can undo the commands', content);

function ownerLead(owner: CodeOwner): Content {
  const isBorrowed = owner.dialect === 'terraform' && !['Terraform', 'OpenTofu'].includes(owner.tool);
  const spelling = isBorrowed ? " Its settings are Terraform's, in its own spelling." : '';
  return paragraph(
    `${ownedText(owner)}, and a deployment can undo a CLI command. Make the change in its code.${spelling}`,
    'warning',
  );
}

const foldedCommands = (change: AdvisedChange, wayBack: Command[]): Content =>
  folded(
    'The same as commands, which the code must follow',
    commands(...change.commands),
    section('The way back', commands(...wayBack)),
  );

function changeBlocks(advice: Advice, change: AdvisedChange, wayBack: Command[], isBrief: boolean): Content {
  const { owner } = advice;
  if (owner && !isUrgent(advice))
    return [ownerLead(owner), code(change[owner.dialect]), foldedCommands(change, wayBack)];
  const inCode = (dialect: CodeDialect): Content => (isBrief ? editsIn : wholeIn)(change, dialect);
  return [
    owner && followText(owner),
    commands(...change.commands),
    section({ title: 'The way back', isFolded: isLong(change) }, commands(...wayBack)),
    owner
      ? inCode(owner.dialect)
      : isBrief && isUrgent(advice)
        ? 'If code owns this table, it must follow. --json gives the change in CloudFormation, CDK and Terraform.'
        : ifOwned(ALL_DIALECTS.map(inCode)),
  ];
}

export function changeSections(advice: Advice, isBrief: boolean): Content {
  const { change, meanwhile, owner } = advice;
  const form = owner && !isUrgent(advice) ? DIALECTS[owner.dialect] : 'order';
  return [
    meanwhile && section('Meanwhile', changeBlocks(advice, meanwhile, [], isBrief)),
    change &&
      section(
        `The change, in ${form} (nothing has been changed)`,
        changeBlocks(advice, change, change.wayBack, isBrief),
      ),
  ];
}

/** A class is one setting. The whole code would also state today's capacity, and so undo the advice beside it. */
export const classChangeBlocks = (change: AdvisedChange, owner: CodeOwner | null): Content =>
  owner
    ? [ownerLead(owner), editsIn(change, owner.dialect), foldedCommands(change, change.wayBack)]
    : [
        commands(...change.commands),
        section('The way back', commands(...change.wayBack)),
        ifOwned(ALL_DIALECTS.map((dialect) => editsIn(change, dialect))),
      ];

export function workingHint(advice: Advice): string {
  const { change, owner } = advice;
  if (!change) return 'Add --working to see how this was worked out.';
  const undo = isLong(change) ? 'the commands that undo the change, ' : '';
  const hidden = owner && !isUrgent(advice) ? 'the change and its way back as commands' : `${undo}the whole code`;
  return `Add --working to see ${hidden}, and how this was worked out.`;
}
