// What is said of the code that owns a table.

import { changesSettings } from '../change/calls.ts';
import type { CodeOwner } from '../model/code.ts';
import type { Command } from '../model/command.ts';
import { type Content, paragraph } from './blocks.ts';

export const ownedText = ({ tool, stack }: CodeOwner, table = 'this table'): string =>
  `${stack ? `The ${tool} stack ${stack}` : tool} owns ${table}`;

/** For commands that cannot wait for a deployment. */
export const followNote = (
  owner: CodeOwner | null | undefined,
  commands: readonly (Command | null | undefined)[],
  table?: string,
): Content =>
  owner &&
  commands.some((command) => command && changesSettings(command)) &&
  paragraph(
    `${ownedText(owner, table)}. Its code must follow these commands, or a deployment can undo them.`,
    'warning',
  );
