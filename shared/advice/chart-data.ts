import { meanOf, peakOf } from '../base/lists.ts';
import { MINUTE_MS } from '../base/time.ts';
import type { Operation } from '../formulas/units.ts';
import type { CapacitySettings } from '../model/scaling.ts';
import type { PlannedLine } from './plan.ts';
import { simulate } from './simulate.ts';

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

export function chartOf(line: PlannedLine, fromMs: number): LineChart {
  const { rates } = line.demand;
  const step = Math.ceil(rates.length / MAX_POINTS);
  const thin = (values: Float64Array, reduce: (values: Float64Array) => number): number[] =>
    Array.from({ length: Math.ceil(values.length / step) }, (_, i) =>
      Number(reduce(values.subarray(i * step, (i + 1) * step)).toPrecision(3)),
    );
  const run = (name: string, settings: CapacitySettings): LineChart['runs'][0] => {
    const trace = { capacity: new Float64Array(rates.length), refused: new Float64Array(rates.length) };
    simulate(line.demand, settings, { trace });
    return { name, capacity: thin(trace.capacity, meanOf), refused: thin(trace.refused, peakOf) };
  };
  const { index, operation, region, current } = line;
  const baseline =
    current && current.basis !== 'measured'
      ? run('Now', current.settings)
      : run('Auto scaling at 70%', line.usual.settings);
  return {
    index,
    operation,
    region,
    fromMs,
    stepMs: step * MINUTE_MS,
    demand: thin(rates, peakOf),
    runs: [run('Plan', line.plan.settings), baseline],
  };
}
