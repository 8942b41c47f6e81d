// What a reader needs to know before trusting the advice.

import { peakOf, sum, unique } from '../base/lists.ts';
import { count, duration, percent, plural, usd } from '../base/text.ts';
import { DAY_MS, MINUTE_MS, shortTime } from '../base/time.ts';
import { estimatePartitions, PARTITION_LIMIT } from '../formulas/partitions.ts';
import type { Prices } from '../formulas/prices.ts';
import type { CapacityMode } from '../formulas/switch-rule.ts';
import { type Operation, perOperation } from '../formulas/units.ts';
import { resourceName } from '../model/finding.ts';
import { dataSpan } from '../model/metrics.ts';
import { isHeldBack } from '../model/scaling.ts';
import { resourceOf } from '../model/table.ts';
import type { AdviceInput, Line } from './lines.ts';
import type { PlannedLine } from './plan.ts';

export const lineName = (input: AdviceInput, { index, operation, region }: Line): string =>
  `${operation}s of ${resourceName(input.name, index)}${region === input.region ? '' : ` in ${region}`}`;

const listOf = (input: AdviceInput, lines: Line[]): string => lines.map((line) => lineName(input, line)).join(', ');

/** What a table can take at once after its first switch to on-demand. */
const ON_DEMAND_START: Record<Operation, number> = { read: 12_000, write: 4000 };

/** The simulator knows no partitions, and burst credit cannot be spent faster than they serve. */
export function partitionWarnings(input: AdviceInput, lines: PlannedLine[], verdict: CapacityMode): string[] {
  // An on-demand table has grown the partitions for every peak that it has served.
  if (input.info?.mode === 'on-demand') return [];
  return lines.flatMap((line) => {
    const resource = resourceOf(input.info, line.index);
    const units = perOperation((operation) => {
      const planned =
        lines.find((other) => other.index === line.index && other.operation === operation)?.peakCapacity ?? 0;
      const next = verdict === 'on-demand' ? (operation === line.operation ? ON_DEMAND_START[operation] : 0) : planned;
      return Math.max(next, resource?.provisioned?.[operation] ?? 0, resource?.warm[operation] ?? 0);
    });
    const partitions = estimatePartitions({ rcu: units.read, wcu: units.write, sizeBytes: resource?.sizeBytes ?? 0 });
    const [peak, servable] = [peakOf(line.demand.rates), partitions * PARTITION_LIMIT[line.operation]];
    if (peak <= servable) return [];
    return [
      `The ${lineName(input, line)} peak at ${count(peak)} units a second, and an estimated ${plural(partitions, 'partition')} can serve ${count(servable)}. ` +
        'Unless the table has more, those peaks throttle whatever its capacity: raise its warm throughput first.',
    ];
  });
}

export function evidenceNotes(input: AdviceInput, lines: Line[], periodMinutes: number): string[] {
  const { info, scaling } = input;
  const notes: string[] = [];
  const note = (about: Line[], text: (names: string) => string): unknown =>
    about.length > 0 && notes.push(text(listOf(input, about)));
  const known = lines.filter(({ usage }) => usage);
  note(
    lines.filter(({ usage }) => !usage),
    (names) =>
      `Consumption is unknown for the ${names}. ${info?.mode === 'provisioned' ? 'The plan leaves them as they are, and on-demand is priced as if they used all of their capacity.' : 'They are left out of the figures.'}`,
  );
  note(
    known.filter(({ usage }) => usage?.refused === null),
    (names) => `Throttles are unknown for the ${names}, so any refused demand is missing.`,
  );
  for (const line of known.filter(({ usage }) => usage?.refused)) {
    const share = percent((line.usage?.refused ?? 0) / sum(line.demand.rates));
    notes.push(`${share} of the demand for ${lineName(input, line)} is estimated from throttles, at one unit each.`);
  }
  notes.push(
    `Points of ${duration(periodMinutes * MINUTE_MS)} hide shorter spikes, and the throttling shown is simulated.`,
  );
  if (!info) notes.push('Without --table the current mode and cost are unknown, and no commands can be given.');
  if (info && !scaling)
    notes.push(
      'Auto scaling settings were not given (--scaling). If the table has any, its cost now and the commands may differ.',
    );
  note(
    known.filter(({ current }) => current?.basis === 'measured'),
    (names) => `The capacity for ${names} moves in a way that is not simulated, so its cost now is measured.`,
  );
  if (info?.mode === 'provisioned' && scaling?.some(({ isScheduled }) => isScheduled))
    notes.push('It has scheduled scaling, which the simulator does not model. No reduction is advised.');
  if (scaling?.some(isHeldBack))
    notes.push('Some of its auto scaling is suspended or cannot scale in. The simulation takes it as fully on.');
  if (scaling?.some(({ range, policy }) => !range !== !policy))
    notes.push('Some scaling targets came without their policy, or the reverse. Those are taken as fixed capacity.');
  if (input.replicas.length > 0)
    notes.push(
      `It is a global table, priced in ${[input, ...input.replicas].map(({ region }) => region).join(', ')}. Every replica is assumed to have this Region's auto scaling settings.`,
    );
  return notes;
}

/** Doubts about the input that could turn the verdict round. */
export function evidenceWarnings({ name, metrics, span }: AdviceInput, periodMinutes: number): string[] {
  const cutShort = metrics
    .filter(({ metric }) => metric.startsWith('Consumed'))
    .flatMap((series) => {
      const covered = dataSpan([series]);
      if (!covered || (covered.fromMs < span.fromMs + 2 * DAY_MS && covered.untilMs > span.untilMs - 2 * DAY_MS))
        return [];
      const when = `from ${shortTime(covered.fromMs)} to ${shortTime(covered.untilMs)}`;
      return [
        `${series.metric} of ${resourceName(name, series.index)} has points only ${when}. The rest is taken as idle: check that the export is whole.`,
      ];
    });
  const coarse =
    `Each point is spread evenly over ${duration(periodMinutes * MINUTE_MS)}, which hides the spikes that throttle. ` +
    'If the points are single busy minutes with idle time between, add --period 1m. Check with finer points before changing anything.';
  return [...(periodMinutes > 5 ? [coarse] : []), ...cutShort];
}

export function trafficWarnings(input: AdviceInput, lines: PlannedLine[]): string[] {
  const held = lines.filter(({ heldBy }) => heldBy === 'throttling');
  const [wholeUsd, lastWeekUsd] = [
    sum(lines.map(({ onDemandUsd }) => onDemandUsd)),
    sum(lines.map(({ lastWeek }) => lastWeek.onDemandUsd)),
  ];
  const hasMoved = Math.abs(lastWeekUsd - wholeUsd) > Math.max(5, Math.min(wholeUsd, lastWeekUsd) / 2);
  const moved = `The dollars are averages over the whole history. At the last 7 days' traffic, on-demand costs ${usd(lastWeekUsd)} and the plan ${usd(sum(lines.map(({ lastWeek }) => lastWeek.planUsd)))}.`;
  return [
    ...(held.length > 0
      ? [`The ${listOf(input, held)} throttled in the last week, which hides demand, so their capacity is not reduced.`]
      : []),
    ...(hasMoved ? [moved] : []),
  ];
}

/** Scheduled actions belong to a scaling target, and outlast a switch unless that is removed. */
export function scheduleWarnings({ scaling }: AdviceInput, to: CapacityMode): string[] {
  if (!scaling?.some(({ isScheduled }) => isScheduled)) return [];
  return [
    to === 'on-demand'
      ? 'The change deletes its scheduled actions, and the way back does not restore them. Save them first, with "aws application-autoscaling describe-scheduled-actions --service-namespace dynamodb".'
      : "Its scheduled actions will apply again after the switch, and replace the plan's minimum and maximum. Delete any that are out of date.",
  ];
}

export function planWarnings({ info, scaling }: AdviceInput, lines: PlannedLine[]): string[] {
  const multiples = lines.flatMap(({ survivesMultiple }) => survivesMultiple ?? []);
  const isCapped = info?.resources.some(({ onDemandMax }) => onDemandMax.read || onDemandMax.write);
  return [
    ...(multiples.length > 0
      ? [
          `The plan survives a sudden ${count(Math.min(...multiples), 1)} times the last day's traffic. Before a larger event, raise the minimum.`,
        ]
      : []),
    ...(isCapped
      ? ["Its on-demand maximum does not carry over. To keep a cap on cost, lower the plan's maximum."]
      : []),
    ...(scaling?.some(isHeldBack)
      ? ['The plan needs auto scaling in both directions, so the change resumes it. Ask why it was held back first.']
      : []),
  ];
}

export function alarmNotes(lines: PlannedLine[]): string[] {
  const added = lines.filter(({ usage, current }) => usage && !current?.settings.targetPercent).length;
  return added > 0
    ? [
        `Each scaling policy creates four CloudWatch alarms, about $0.40 a month. The plan adds ${plural(added, 'policy', 'policies')}, which the figures leave out.`,
      ]
    : [];
}

export function priceNote(prices: Prices[]): string {
  const estimated = unique(
    prices.filter((one) => one.estimated.some((field) => field !== 'gbMonth')).map(({ region }) => region),
  );
  const source = prices.some(({ overridden }) => overridden) ? 'your own and list prices' : 'list prices';
  const dates = unique(prices.map(({ region, dated }) => `${region} ${dated}`)).join(', ');
  return `Throughput only, 730 hours, no free tier, at ${source} (${dates}).${estimated.length ? ` Some prices for ${estimated.join(', ')} are estimated.` : ''}`;
}
