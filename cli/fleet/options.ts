// The options for many accounts and Regions, and for the report that sums them.

import { readFileSync, statSync } from 'node:fs';
import { InputError } from '../../shared/base/errors.ts';
import type { GroupBy } from '../../shared/fleet/groups.ts';
import { group, option } from '../command.ts';
import { repeated } from '../options.ts';
import { withFile } from '../read/files.ts';
import { isOurCsv } from './csv.ts';

export const DEFAULT_ROLE = 'tablewise-read-only';

export interface PlaceFlags {
  profile?: string[];
  region?: string[];
  organization?: boolean;
  role?: string;
}

function parseRole(text: string): string {
  if (!/^(?:[\w+=,.@-]+\/)*[\w+=,.@-]{1,64}$/.test(text))
    throw new InputError("Give the role's name, not its ARN: it is looked for in every account.");
  return text;
}

function parseRegion(text: string): string {
  if (!/^[a-z\d]+(-[a-z\d]+)*$/i.test(text))
    throw new InputError('Give one Region, such as eu-west-1, and repeat --region for another.');
  return text;
}

export const PLACE_OPTIONS = group('Accounts and Regions:', [
  option('--profile <name>', 'the AWS profile; repeatable', repeated(String)),
  option(
    '--region <region>',
    'the AWS Region; repeatable (default: from tablewise.yml, or else the profile)',
    repeated(parseRegion),
  ),
  option('--organization', 'read every active account of the AWS organisation'),
  option('--role <name>', `the role to assume in each account (default: ${DEFAULT_ROLE})`, parseRole),
]);

export interface PayerFlags {
  groupBy?: GroupBy;
  csv?: string;
}

function parseGroupBy(text: string): GroupBy {
  if (text === 'account' || text === 'region') return { by: text };
  if (/^tag:./.test(text)) return { by: 'tag', tag: text.slice('tag:'.length) };
  throw new InputError('Write account, region or tag:NAME.');
}

/** In `advise --csv a.csv b.csv`, the file that was meant as an input would be lost. */
function parseCsvPath(path: string): string {
  const stats = withFile(path, () => statSync(path, { throwIfNoEntry: false }));
  if (stats?.isFile() && stats.size > 0 && !isOurCsv(withFile(path, () => readFileSync(path, 'utf8'))))
    throw new InputError(
      'That file exists and is not an earlier report, so it must not be overwritten. Give another name.',
    );
  return path;
}

export const PAYER_OPTIONS = [
  option('--group-by <what>', 'split the bill and its savings by account, region or tag:NAME', parseGroupBy),
  option('--csv <file>', 'also write a CSV with a row for each table', parseCsvPath),
];
