// What is said of the code that owns a table.

import { changesSettings } from '../change/calls.ts';
import type { CodeOwner } from '../model/code.ts';
import type { Step } from '../model/finding.ts';
import { type Content, paragraph } from './blocks.ts';

export const ownedText = ({ tool, stack }: CodeOwner, table = 'this table'): string =>
  `${stack ? `The ${tool} stack ${stack}` : tool} owns ${table}`;

export const followText = (owner: CodeOwner, table?: string): Content =>
  paragraph(
    `${ownedText(owner, table)}. Its code must follow these commands, or a deployment can undo them.`,
    'warning',
  );

/** For steps that cannot wait for a deployment. */
export const followNote = (owner: CodeOwner | null, steps: readonly Step[]): Content =>
  owner && steps.some(({ command }) => command && changesSettings(command)) && followText(owner);
