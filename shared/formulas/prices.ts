import {
  INFREQUENT_ACCESS_PRICES,
  PRICES_DATED,
  type PriceRow,
  RESERVED_PRICES,
  STANDARD_PRICES,
  type UnitPrices,
} from './price-list.ts';
import type { Operation } from './units.ts';

export const HOURS_PER_MONTH = 730;
export type TableClass = 'standard' | 'infrequent-access';

export interface Prices extends UnitPrices {
  region: string;
  tableClass: TableClass;
  dated: string;
  /** The figures that were derived from others, not read from a price list. */
  estimated: (keyof UnitPrices)[];
  /** Whether the caller's own prices or discounts went in. */
  overridden: boolean;
}

export interface PriceOverrides {
  /** Standard-class prices by Region, such as the effective hourly price of reserved capacity. */
  regions?: Record<string, Partial<UnitPrices>>;
  /** Shares from 0 to 1, such as those of a savings plan. */
  onDemandDiscount?: number;
  provisionedDiscount?: number;
}

export class UnknownRegionError extends Error {
  override name = 'UnknownRegionError';
  constructor(region: string) {
    super(
      `There are no prices for the Region "${region}". If the name is right, supply wcuHour and rcuHour ` +
        `(and millionWrites and millionReads, if you have them) under prices.regions.${region} in tablewise.yml.`,
    );
  }
}

const FIELDS: (keyof UnitPrices)[] = ['wcuHour', 'rcuHour', 'millionWrites', 'millionReads', 'gbMonth'];
const REFERENCE_REGION = 'us-east-1';

const rowOf = <Row>(list: Readonly<Record<string, Row>>, region: string): Row | undefined =>
  Object.hasOwn(list, region) ? list[region] : undefined;

/** Whether `pricesFor` has an answer. */
export function isPriced(region: string, overrides: PriceOverrides = {}): boolean {
  const supplied = overrides.regions?.[region];
  return !!rowOf(STANDARD_PRICES, region) || !!(supplied?.wcuHour && supplied.rcuHour);
}

/** List prices for a Region and table class, with the caller's overrides applied. */
export function pricesFor(region: string, tableClass: TableClass = 'standard', overrides: PriceOverrides = {}): Prices {
  if (!isPriced(region, overrides)) throw new UnknownRegionError(region);
  const supplied = overrides.regions?.[region];
  const { onDemandDiscount = 0, provisionedDiscount = 0 } = overrides;
  const isListed = !!rowOf(STANDARD_PRICES, region);
  const isInfrequent = tableClass === 'infrequent-access';

  // A Region's prices stand in nearly one ratio to us-east-1's, which gives those that an unlisted Region lacks.
  const ratio = isListed ? 1 : (supplied?.wcuHour ?? 0) / STANDARD_PRICES[REFERENCE_REGION][0];
  const listed = (list: Readonly<Record<string, PriceRow>>, field: keyof UnitPrices): number =>
    list[isListed ? region : REFERENCE_REGION][FIELDS.indexOf(field)] * ratio;
  const price = (field: keyof UnitPrices, discount: number): number => {
    const ofClass = listed(isInfrequent ? INFREQUENT_ACCESS_PRICES : STANDARD_PRICES, field);
    const own = supplied?.[field];
    return (own === undefined ? ofClass : own * (ofClass / listed(STANDARD_PRICES, field))) * (1 - discount);
  };
  return {
    region,
    tableClass,
    wcuHour: price('wcuHour', provisionedDiscount),
    rcuHour: price('rcuHour', provisionedDiscount),
    millionWrites: price('millionWrites', onDemandDiscount),
    millionReads: price('millionReads', onDemandDiscount),
    gbMonth: price('gbMonth', 0),
    dated: region === 'us-east-1' ? PRICES_DATED.usEast1 : PRICES_DATED.elsewhere,
    estimated: FIELDS.filter((field) => (supplied?.[field] === undefined ? !isListed : isInfrequent)),
    overridden: supplied !== undefined || onDemandDiscount > 0 || provisionedDiscount > 0,
  };
}

export const provisionedMonthlyUsd = (prices: UnitPrices, operation: Operation, meanCapacity: number): number =>
  meanCapacity * HOURS_PER_MONTH * (operation === 'read' ? prices.rcuHour : prices.wcuHour);

export const onDemandMonthlyUsd = (prices: UnitPrices, operation: Operation, meanUnitsPerSecond: number): number =>
  (meanUnitsPerSecond * 3600 * HOURS_PER_MONTH * (operation === 'read' ? prices.millionReads : prices.millionWrites)) /
  1e6;

export const storageMonthlyUsd = (prices: UnitPrices, sizeBytes: number): number =>
  (sizeBytes / 1024 ** 3) * prices.gbMonth;

/** The average utilisation above which provisioned capacity is the cheaper mode. */
export const breakEvenUtilisation = (prices: UnitPrices, operation: Operation): number =>
  provisionedMonthlyUsd(prices, operation, 1) / onDemandMonthlyUsd(prices, operation, 1);

export const RESERVED_BLOCK_UNITS = 100;

/** What units reserved for a year cost a month, upfront fee included. Null where the Region sells none. */
export function reservedMonthlyUsd(region: string, operation: Operation, units: number): number | null {
  const row = rowOf(RESERVED_PRICES, region);
  if (!row) return null;
  const [upfrontUsd, hourUsd] = operation === 'write' ? row : row.slice(2);
  return units * (upfrontUsd / 12 + hourUsd * HOURS_PER_MONTH);
}
