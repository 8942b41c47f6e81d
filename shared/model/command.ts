// A command stays data until it is printed, so that its Region and profile can be set without editing any text.

import { shellCommand } from '../base/text.ts';

export interface Call {
  /** The program, then its arguments. */
  args: string[];
  region: string | null;
  /** It is repeated every few seconds for as long as its output holds this word. */
  whileItPrints?: string;
}

/** Each call runs only if the one before it succeeded. */
export interface Command {
  calls: Call[];
  profile?: string;
}

export const commandIn = (region: string | null, ...args: (string | number)[]): Command => ({
  calls: [{ args: args.map(String), region }],
});

export const inTurn = (commands: readonly Command[]): Command => ({
  ...commands[0],
  calls: commands.flatMap(({ calls }) => calls),
});

function callText({ args, region, whileItPrints }: Call, profile: string | undefined): string {
  const text = shellCommand(
    ...args,
    ...(region ? ['--region', region] : []),
    ...(profile ? ['--profile', profile] : []),
  );
  return whileItPrints ? `while ${text} | ${shellCommand('grep', '-q', whileItPrints)}; do sleep 5; done` : text;
}

export const commandText = ({ calls, profile }: Command): string =>
  calls.map((call) => callText(call, profile)).join(' && ');

/** A line for each call. If they are pasted together and AWS refuses one, the rest do not run. */
export const scriptLines = (commands: readonly Command[]): string[] =>
  commands
    .flatMap(({ calls, profile }) => calls.map((call) => callText(call, profile)))
    .map((text, i, all) => (i < all.length - 1 ? `${text} &&` : text));

const isRecord = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === '[object Object]';

const isCommand = (value: unknown): value is Command =>
  isRecord(value) && Array.isArray(value.calls) && Array.isArray(value.calls[0]?.args);

function mapCommands(value: unknown, replace: (command: Command) => unknown): unknown {
  if (isCommand(value)) return replace(value);
  if (Array.isArray(value)) return value.map((part) => mapCommands(part, replace));
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([name, part]) => [name, mapCommands(part, replace)]))
    : value;
}

/** Makes every command in a result name the profile, so that pasting one cannot change a namesake in another account. */
export const withProfile = <T>(value: T, profile: string | null): T =>
  profile === null ? value : (mapCommands(value, (command) => ({ ...command, profile })) as T);

/** A result as `--json` and SNS give it, where each command is a line of shell. */
export const commandsAsText = (value: unknown): unknown => mapCommands(value, commandText);

/** A name may begin with a dash, and the AWS CLI would take it for another option. */
export const nameOption = (option: string, name: string): string[] =>
  name.startsWith('-') ? [`${option}=${name}`] : [option, name];
