// Cost Explorer as AWS's billing guide describes it, and the statements that a scan makes of it.
import { ACCOUNT, DAY, HOUR, range } from './builders.ts';

const day = (atMs) => new Date(atMs).toISOString().slice(0, 10);
const nextMonthMs = (atMs) => Date.UTC(new Date(atMs).getUTCFullYear(), new Date(atMs).getUTCMonth() + 1);

/** Usage that is the same in every hour. `usd` is for an hour too, and `listUsd` is its price where a plan covers it. */
export const hourlyUse =
  (usageType, { recordType = 'Usage', quantity = 0, usd = 0, listUsd = usd, sinceMs = 0 }) =>
  (dayMs) =>
    dayMs + DAY > sinceMs && { usageType, recordType, amounts: [usd, listUsd, quantity].map((one) => 24 * one) };

/** A reservation's fee falls on its first day in each month, for the rest of that month. */
export const reservationFee =
  (operation, units, sinceMs = 0) =>
  (dayMs) => {
    const isDue = dayMs + DAY > sinceMs && (dayMs <= sinceMs || day(dayMs).endsWith('-01'));
    const hours = (nextMonthMs(dayMs) - Math.max(dayMs, sinceMs)) / HOUR;
    return (
      isDue && {
        usageType: `HeavyUsage:dynamodb.${operation}`,
        recordType: 'Recurring',
        amounts: [0, units * hours * 0.000128, units * hours],
      }
    );
  };

/** `usageIn` gives a Region's list of the above. It answers only for this account's DynamoDB, 40 days to a page. */
export function costsAndUsage({ TimePeriod, Filter, GroupBy, Metrics, NextPageToken = '0' }, usageIn) {
  const filter = Object.fromEntries(Filter.And.map(({ Dimensions: { Key, Values } }) => [Key, Values[0]]));
  const usage = usageIn(filter.REGION);
  const isOwn = filter.SERVICE === 'Amazon DynamoDB' && filter.LINKED_ACCOUNT === ACCOUNT;
  const [fromMs, untilMs] = [TimePeriod.Start, TimePeriod.End].map(Date.parse);
  const days = range((untilMs - fromMs) / DAY, (i) => fromMs + i * DAY);
  const groupOf = ({ usageType, recordType, amounts: [AmortizedCost, UnblendedCost, UsageQuantity] }) => ({
    Keys: GroupBy.map(({ Key }) => ({ USAGE_TYPE: usageType, RECORD_TYPE: recordType })[Key]),
    Metrics: Object.fromEntries(
      Metrics.map((name) => [name, { Amount: `${{ AmortizedCost, UnblendedCost, UsageQuantity }[name]}` }]),
    ),
  });
  const end = Number(NextPageToken) + 40;
  return {
    ResultsByTime: days.slice(end - 40, end).map((dayMs) => ({
      TimePeriod: { Start: day(dayMs), End: day(dayMs + DAY) },
      Groups: isOwn ? usage.flatMap((on) => on(dayMs) || []).map(groupOf) : [],
    })),
    NextPageToken: end < days.length ? `${end}` : undefined,
  };
}

/** Without options, that of an account with no commitment. */
export const statement = ({ read = {}, write = {}, planned = {}, ...rest } = {}) => ({
  ...{ month: '2026-10', charges: [] },
  reservable: Object.fromEntries(
    Object.entries({ read, write }).map(([operation, units]) => [
      operation,
      { bought: 0, covered: 0, provisioned: 0, ...units },
    ]),
  ),
  planned: { coveredHourlyUsd: 0, uncoveredHourlyUsd: 0, ...planned },
  ...rest,
});
