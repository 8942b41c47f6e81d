// Numbers that cannot be what they are taken for. Advice that rests on them announces no saving and gives no commands.

import { meanOf, medianOf, peakOf } from '../base/lists.ts';
import { DAY_MINUTES, WEEK_MINUTES } from '../base/time.ts';
import { ceilingOf } from '../capacity/control.ts';
import type { Line } from '../capacity/line.ts';
import { isMoving, SAMPLE_MINUTES } from '../capacity/record.ts';
import { USUAL } from '../capacity/simulate.ts';
import { DEFAULT_TABLE_QUOTA } from '../formulas/partitions.ts';
import { consumedMetric, findSeries, type Series } from '../model/metrics.ts';
import type { AdviceInput } from './lines.ts';

const ENOUGH_POINTS = 10;
const SAMPLED_POINTS = 1000;
/** An Average is the size of one request, which is seldom more than this. */
export const LARGEST_AVERAGE = 25;
const HOUR_MINUTES = 60;
/** DynamoDB lets a little more through than it promises, and small capacities a few units more. */
const TOLERATED = { factor: 1.25, units: 5 };

export type Doubt = { line: Line } & (
  | { is: 'average' | 'rate' | 'constant'; sample: number }
  | { is: 'followed-as-rate' }
  | { is: 'beyond-capacity'; rate: number; units: number; isRecorded: boolean }
);

const seriesOf = ({ metrics, replicas }: AdviceInput, { index, operation, replica }: Line): Series | undefined =>
  findSeries(replicas.find(({ region }) => region === replica)?.metrics ?? metrics, index, consumedMetric(operation));

/** A sample of its points above zero, spread over all of its time. */
function busyPoints({ layers }: Series): number[] {
  const points: number[] = [];
  for (const { values } of layers) {
    const step = Math.ceil(values.length / SAMPLED_POINTS);
    for (let i = 0; i < values.length; i++) {
      if (!(values[i] > 0)) continue;
      points.push(values[i]);
      i += step - 1;
    }
  }
  return points;
}

/** Requests consume whole or half units, so a Sum has no other fractions. */
function fractional(line: Line, points: number[]): Doubt[] {
  const odd = points.filter((units) => !Number.isInteger(2 * units));
  if (odd.length < Math.max(ENOUGH_POINTS, points.length / 4)) return [];
  const typical = medianOf(points);
  // Too large for units a second, it can only be a Sum that was worked out from something else.
  const most = line.record ? peakOf(line.record.levels) : (ceilingOf(line.control) ?? DEFAULT_TABLE_QUOTA);
  if (typical > USUAL.burstMinutes * most + LARGEST_AVERAGE) return [];
  return [{ is: typical <= LARGEST_AVERAGE ? 'average' : 'rate', line, sample: odd[0] }];
}

/** Auto scaling keeps the capacity near the real rate, which gives away a rate that was rounded to whole units. */
function followedAsRate(line: Line, series: Series): Doubt[] {
  const { record, usage } = line;
  if (!record || !usage || !isMoving(record)) return [];
  const periodSeconds = 60 * Math.min(...series.layers.map(({ periodMinutes }) => periodMinutes));
  const from = Math.max(record.fromMinute, usage.served.length - WEEK_MINUTES);
  const uses = Array.from(usage.served.subarray(from), (rate, i) => (rate * periodSeconds) / record.levels[from + i]);
  const isLikeScaling = medianOf(uses) > 0.2 && uses.filter((use) => use > 1.5).length < uses.length / 100;
  return isLikeScaling ? [{ is: 'followed-as-rate', line }] : [];
}

/** Without a record only the last day is judged, since the capacity may have been higher before. */
function beyondCapacity(line: Line, isFromFile: boolean): Doubt[] {
  const { usage, record, control } = line;
  const ceiling = ceilingOf(control);
  if (!usage || (!record && !(isFromFile && ceiling))) return [];
  const { served } = usage;
  const from = Math.max(record?.fromMinute ?? 0, served.length - (record ? WEEK_MINUTES : DAY_MINUTES));
  for (let until = served.length; until - HOUR_MINUTES >= from; until -= HOUR_MINUTES / 4) {
    const rate = meanOf(served.subarray(until - HOUR_MINUTES, until));
    const around = record?.levels.subarray(
      Math.max(0, until - HOUR_MINUTES - SAMPLE_MINUTES),
      until + record.sampleMinutes,
    );
    const units = around ? peakOf(around) : (ceiling ?? 0);
    if (rate > units * (1 + USUAL.burstMinutes / HOUR_MINUTES) * TOLERATED.factor + TOLERATED.units)
      return [{ is: 'beyond-capacity', line, rate, units, isRecorded: !!record }];
  }
  return [];
}

export function doubtsOf(input: AdviceInput, lines: readonly Line[]): Doubt[] {
  const judged = lines.map((line) => {
    const series = seriesOf(input, line);
    return { line, series, points: series?.statistic === 'unstated' ? busyPoints(series) : [] };
  });
  // The Average of requests that are all one size is that size in every period, and is so in every series.
  const busy = judged.filter(({ points }) => points.length >= ENOUGH_POINTS);
  const isConstant = busy.every(
    ({ series, points }) =>
      points[0] <= 1 && !series?.layers.some(({ values }) => values.some((units) => units > 0 && units !== points[0])),
  );
  return judged.flatMap((one): Doubt[] => {
    const { line, series, points } = one;
    if (isConstant && busy.includes(one)) return [{ is: 'constant', line, sample: points[0] }];
    return [
      ...fractional(line, points),
      ...(series?.statistic === 'unstated' ? followedAsRate(line, series) : []),
      ...beyondCapacity(line, !!series?.statistic),
    ].slice(0, 1);
  });
}
