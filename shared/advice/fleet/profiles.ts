// Makes printed commands name their account's profile, so that pasting one cannot change a namesake elsewhere.

import { groupBy } from '../../base/lists.ts';
import { shellCommand } from '../../base/text.ts';

/** The fields that hold commands. A `redesign` line and one of a stack's `problems` can end in one. */
const COMMAND_FIELDS = new Set(['command', 'commands', 'wayBack', 'redesign', 'problems']);
const FROM_FIRST_COMMAND = /\baws [a-z-]+ [a-z-]+ .*/s;
// Quoted words are the user's own, and are stepped over.
const QUOTED_OR_REGION = /\\'|'[^']*'|--region [\w-]+(?![\w-]| --profile )/g;

const isRecord = (value: unknown): value is object => Object.prototype.toString.call(value) === '[object Object]';

const inCommands = (text: string, flag: string): string =>
  text.replace(FROM_FIRST_COMMAND, (commands) =>
    commands.replace(QUOTED_OR_REGION, (part) => (part.startsWith('--') ? `${part} ${flag}` : part)),
  );

/** It works on finished advice and incidents, since a stack stores its commands before anyone's profile is known. */
export function withProfile<T>(value: T, profile: string | null): T {
  if (profile === null) return value;
  const flag = shellCommand('--profile', profile);
  const visit = (one: unknown, field: string): unknown => {
    if (typeof one === 'string') return COMMAND_FIELDS.has(field) ? inCommands(one, flag) : one;
    if (Array.isArray(one)) return one.map((part) => visit(part, field));
    if (!isRecord(one) || field === 'tags' || field === 'key') return one;
    return Object.fromEntries(Object.entries(one).map(([name, part]) => [name, visit(part, name)]));
  };
  return visit(value, '') as T;
}

interface Login {
  profile: string | null;
  account: string | null;
}

/**
 * Among several accounts, a command must name one. With no profile for it, its number stands in: the AWS CLI then
 * stops for want of such a profile, where it would have used whichever login was at hand.
 */
export const profileFor = ({ profile, account }: Login, hasAccounts: boolean): string | null =>
  profile ?? (hasAccounts ? account : null);

/** In scans from several machines one name, such as "default", can stand for two accounts. It is then no use for either. */
export function profilesFor(logins: readonly Login[], hasAccounts: boolean): (string | null)[] {
  const byProfile = groupBy(logins, ({ profile }) => profile);
  return logins.map((login) => {
    const isShared = byProfile.get(login.profile)?.some(({ account }) => account !== login.account);
    return profileFor(isShared ? { ...login, profile: null } : login, hasAccounts);
  });
}

export const STAND_IN_PROFILE_NOTE =
  "A command whose --profile is an account's number needs your own profile for that account in its place.";
