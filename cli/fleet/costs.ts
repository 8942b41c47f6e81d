// What a scan reads for the bill. Each part is optional: what is refused stays unknown, and is named once.

import { CostExplorerClient } from '@aws-sdk/client-cost-explorer';
import { clientSettings } from '../../shared/aws/clients.ts';
import { backupBytes, hasPitr, readStatement } from '../../shared/aws/costs.ts';
import { InputError, messageOf } from '../../shared/base/errors.ts';
import { compareText, getOrAdd, sum } from '../../shared/base/lists.ts';
import { sentences, someOf, usd } from '../../shared/base/text.ts';
import { copyUsd } from '../../shared/costs/storage.ts';
import type { ScannedRegion } from '../../shared/fleet/saved-scan.ts';
import type { PriceOverrides } from '../../shared/formulas/prices.ts';
import { isPriced } from '../../shared/formulas/prices.ts';
import type { Statement } from '../../shared/model/bill.ts';
import { explainFailures } from '../aws/failures.ts';
import type { FoundTable } from './discover.ts';
import type { Place } from './places.ts';

export const COST_EXPLORER_PAGE_USD = 0.01;

export type CostReader = ReturnType<typeof costReader>;

export function costReader() {
  const backupCalls = new Map<string, Promise<Map<string, number> | null>>();
  const statementCalls = new Map<string, Promise<Statement | null>>();
  const reasons = new Map<string, string>();
  /** By account and Region, the backups that no table of the scan has claimed. */
  const strays = new Map<string, { region: string; bytes: Map<string, number> }>();
  let pages = 0;
  const unknown =
    (what: string) =>
    (error: unknown): null => {
      getOrAdd(reasons, what, () => messageOf(error));
      return null;
    };

  async function statementIn({ clients }: Place, account: string, region: string): Promise<Statement | null> {
    // Only a scan needs this client, and the other commands start faster without it.
    const { credentials } = clients.dynamodb.config;
    const client = explainFailures('ce', new CostExplorerClient({ ...clientSettings(15_000, 3), region, credentials }));
    const read = await readStatement(client, { account, region }, Date.now());
    pages += read.pages;
    if (!read.statement) throw new InputError(`It has no DynamoDB costs for ${account} in ${region}.`);
    return read.statement;
  }

  /** Of one replica. A Region's backups and its statement are read once for all of its tables. */
  async function read(
    { place, info }: FoundTable,
    region: string,
  ): Promise<Pick<ScannedRegion, 'recovery' | 'statement'>> {
    const { account, name } = info;
    const [key, dynamodb] = [`${account} ${region}`, place.clients.dynamodbIn(region)];
    const [pitr, backups, statement] = await Promise.all([
      hasPitr(dynamodb, name).catch(unknown('Point-in-time recovery')),
      getOrAdd(backupCalls, key, () => backupBytes(dynamodb).catch(unknown('The backups'))),
      account
        ? getOrAdd(statementCalls, key, () => statementIn(place, account, region).catch(unknown('Cost Explorer')))
        : null,
    ]);
    if (backups) getOrAdd(strays, key, () => ({ region, bytes: new Map(backups) })).bytes.delete(name);
    return { recovery: { hasPitr: pitr, backupBytes: backups && (backups.get(name) ?? 0) }, statement };
  }

  function strayNote(prices: PriceOverrides): string | false {
    const all = [...strays.values()]
      .filter(({ region }) => isPriced(region, prices))
      .flatMap(({ region, bytes }) =>
        [...bytes].map(([table, size]) => ({ table, monthlyUsd: copyUsd('backups', size, region, prices) })),
      )
      .sort((a, b) => b.monthlyUsd - a.monthlyUsd);
    const monthlyUsd = sum(all.map((one) => one.monthlyUsd));
    return (
      monthlyUsd >= 1 &&
      `Beyond this bill, an estimated ${usd(monthlyUsd)} a month goes on backups of tables that were deleted or left out: ${someOf(all.map(({ table }) => table))}.`
    );
  }

  return {
    read,
    pages: (): number => pages,
    /** `isWhole` is false if only some tables were asked for. */
    notes: (prices: PriceOverrides, isWhole: boolean): string[] =>
      sentences(
        isWhole && strayNote(prices),
        [...reasons].map(([what, reason]) => `${what} could not be read: ${reason}`).sort(compareText),
      ),
  };
}
