import { meanOf, peakOf } from '../base/lists.ts';
import { MINUTE_MS } from '../base/time.ts';
import { traceOf } from '../capacity/simulate.ts';
import type { Operation } from '../formulas/units.ts';
import type { CapacitySettings } from '../model/scaling.ts';
import type { PlannedLine } from './plan.ts';

const MAX_POINTS = 336;

/** Demand against simulated capacity, thinned for drawing. Demand and refusals keep each step's worst minute. */
export interface LineChart {
  index: string | null;
  operation: Operation;
  region: string;
  fromMs: number;
  stepMs: number;
  demand: number[];
  runs: { name: string; capacity: number[]; refused: number[] }[];
}

export function chartOf(line: PlannedLine, isPlanAdvised: boolean): LineChart {
  const { rates, startMinute } = line.demand;
  const step = Math.ceil(rates.length / MAX_POINTS);
  const thin = (values: Float64Array, reduce: (values: Float64Array) => number): number[] =>
    Array.from({ length: Math.ceil(values.length / step) }, (_, i) =>
      Number(reduce(values.subarray(i * step, (i + 1) * step)).toPrecision(3)),
    );
  const run = (name: string, settings: CapacitySettings): LineChart['runs'][0] => {
    const trace = traceOf(line.demand, settings, { world: line.worlds.usual });
    return { name, capacity: thin(trace.capacity, meanOf), refused: thin(trace.refused, peakOf) };
  };
  const { index, operation, region, present, control, record, usage } = line;
  const recorded = record && {
    name: 'Now, as recorded',
    capacity: thin(record.levels, meanOf),
    refused: thin(usage?.refused ?? new Float64Array(rates.length), peakOf),
  };
  const isSimulated = present && control.kind !== 'external';
  const baseline =
    (present && recorded) ||
    (isSimulated ? run('Now', present.settings) : run('Auto scaling at 70%', line.usual.settings));
  return {
    index,
    operation,
    region,
    fromMs: startMinute * MINUTE_MS,
    stepMs: step * MINUTE_MS,
    demand: thin(rates, peakOf),
    runs: [run(isPlanAdvised ? 'Plan' : 'Best provisioned', line.plan.settings), baseline],
  };
}
