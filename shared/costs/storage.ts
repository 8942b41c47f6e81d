// What a table pays for its size: storage, point-in-time recovery and backups.

import type { Charge } from '../advice/charges.ts';
import type { Study } from '../advice/lines.ts';
import type { PriceOverrides } from '../formulas/prices.ts';
import { pricesFor, storageMonthlyUsd } from '../formulas/prices.ts';
import { resourceOf, storageUsd } from '../model/table.ts';

/** In us-east-1 a GB costs $0.20, $0.10 and $0.10, against $0.25 for Standard storage. Other Regions are taken to keep those ratios. */
const OF_STORAGE_PRICE = { pitr: 0.8, backups: 0.4, export: 0.4 };

/** These prices are the same in both table classes. */
export const copyUsd = (
  what: keyof typeof OF_STORAGE_PRICE,
  bytes: number,
  region: string,
  overrides: PriceOverrides,
): number => storageMonthlyUsd(pricesFor(region, 'standard', overrides), bytes) * OF_STORAGE_PRICE[what];

export type MaybeCharge = Omit<Charge, 'monthlyUsd'> & { monthlyUsd: number | null };

/** Every replica holds the whole table, so it is taken to have the size of this one. */
export function sizeCharges({ input, config, prices: regional }: Study): MaybeCharge[] {
  const { info, replicas } = input;
  const tableBytes = resourceOf(info, null)?.stored?.bytes ?? null;
  return [input.region, ...(info?.replicaRegions ?? [])].flatMap((region): MaybeCharge[] => {
    const prices = regional.find((one) => one.region === region);
    const { hasPitr = null, backupBytes = null } =
      [input, ...replicas].find((one) => one.region === region)?.recovery ?? {};
    const copy = (item: 'pitr' | 'backups', bytes: number | null): MaybeCharge => ({
      ...{ item, index: null, region },
      monthlyUsd: prices && bytes !== null ? copyUsd(item, bytes, region, config.prices) : null,
    });
    return [
      ...(info?.resources ?? [{ index: null }]).map(
        ({ index }): MaybeCharge => ({
          item: 'storage',
          index,
          region,
          monthlyUsd: prices ? storageUsd(info, index, prices) : null,
        }),
      ),
      // It is sized on the table and its LSIs, whatever the window.
      copy('pitr', hasPitr === null ? null : hasPitr ? tableBytes : 0),
      copy('backups', backupBytes),
    ];
  });
}
