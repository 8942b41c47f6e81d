// Capacity, tables and indexes that are paid for and not used.

import { meanOf, peakOf, sum, unique } from '../base/lists.ts';
import { cents, count, duration, plural, usd } from '../base/text.ts';
import { DAY_MS, floorTo, HOUR_MS } from '../base/time.ts';
import { floorOf } from '../capacity/control.ts';
import type { Line } from '../capacity/line.ts';
import { COMFORTABLE_UTILISATION, IDLE_MINUTES } from '../capacity/usage.ts';
import { onDemandMaximum } from '../change/checks/advice.ts';
import { dutyOf, MIN_HISTORY_MS } from '../change/duty.ts';
import { gate, isPassed } from '../change/gate.ts';
import { onDemandSetup, sharing } from '../change/setup.ts';
import type { Unused } from '../costs/unused.ts';
import { unusedParts } from '../costs/unused.ts';
import { onDemandMonthlyUsd, type Prices, provisionedMonthlyUsd } from '../formulas/prices.ts';
import { isSwitchAllowed } from '../formulas/switch-rule.ts';
import { wholeUnits } from '../formulas/units.ts';
import { hasCommitment } from '../model/bill.ts';
import { inTurn } from '../model/command.ts';
import type { Finding } from '../model/finding.ts';
import { type Remedy, resourceName } from '../model/finding.ts';
import { storageUsd } from '../model/table.ts';
import { setupNow } from './remedies/raise.ts';
import { priceText } from './remedies/raise-words.ts';
import { type Evidence, type Judgement, type Rule, remediesOf } from './rule.ts';
import { CAPACITY_NEEDS, lineKeyOf, type UsedLine, usedLines } from './used-lines.ts';

const LOOSE_UTILISATION = 0.4;
/** Before there is a week of history, only capacity that is all but idle, and costs this much, is worth a warning. */
const EARLY_WASTE = { utilisation: 0.1, monthlyUsd: 500, historyMs: HOUR_MS };

type Use = Pick<Line, 'index' | 'operation'> & { peak: number; units: number };
type Waste =
  | { is: 'early'; historyMs: number; uses: Use[] }
  | { is: 'loose'; peak: number; units: number }
  /** `priced` is how much of its cost is known. */
  | { is: 'unused'; historyMs: number; priced: 'all' | 'throughput' | null };

const { words, now, later } = remediesOf({
  'switch-idle': (monthlyUsd: number) =>
    `Switch to on-demand, which stays ready for as much as is provisioned today. ${priceText(monthlyUsd, 'about ')} That is unless the capacity is reserved.`,
  'archive-table':
    'If nothing needs it, export it to S3, let a lifecycle rule move that to Glacier, and delete the table.',
  'keep-for-now': (doubt: NonNullable<Unused['doubt']>) =>
    doubt === 'short'
      ? 'Keep it for now. Only 30 days without use would show that no monthly job needs it.'
      : 'Keep it unless you know what used it before. It has come back into use after a long pause.',
  'delete-index': 'If no monthly job or disaster plan needs it, delete it.',
});

/** On-demand keeps the partitions that the capacity has made, so it is safe even if a launch is coming. */
function idleSwitchSteps(evidence: Evidence): Remedy[] {
  const { rules, switches, lines = [], nowMs: atMs } = evidence;
  // What a reservation or a Savings Plan would lose takes the advice to work out.
  if (evidence.statements?.some(hasCommitment)) return [];
  const today = setupNow(evidence);
  if (!today || !isSwitchAllowed(rules.switchRule, switches, 'on-demand', atMs)) return [];
  const after = onDemandSetup(today, (slot) => onDemandMaximum(sharing(lines, slot), rules));
  const purpose = { is: 'advice', lines, isRepair: false, periodMinutes: 1 } as const;
  const gated = gate({ before: today, after, atMs, purpose }, rules);
  if (!isPassed(gated) || !gated.price || gated.price.monthlyUsd >= 0) return [];
  const { monthlyUsd } = gated.price;
  return [{ ...now('switch-idle', monthlyUsd), command: inTurn(gated.commands), addsMonthlyUsd: monthlyUsd }];
}

function earlyWaste(evidence: Evidence, lines: UsedLine[], historyMs: number, prices: Prices): Judgement<Waste>[] {
  const uses = lines
    .map((line) => ({ ...lineKeyOf(line), peak: peakOf(line.usage.rates), units: floorOf(line.control) }))
    .filter(({ peak, units }) => peak < EARLY_WASTE.utilisation * units);
  const monthlyUsd = cents(sum(uses.map(({ operation, units }) => provisionedMonthlyUsd(prices, operation, units))));
  if (monthlyUsd < EARLY_WASTE.monthlyUsd || historyMs < EARLY_WASTE.historyMs) return [];
  const facts = { is: 'early', historyMs, uses } as const;
  return [{ severity: 'warning', monthlyUsd, facts, steps: idleSwitchSteps(evidence) }];
}

function loose(line: UsedLine, prices: Prices): Judgement<Waste>[] {
  const [peak, units] = [peakOf(line.usage.rates), Math.min(floorOf(line.control), line.present?.meanCapacity ?? 0)];
  if (line.usage.shortages.length > 0 || peak >= LOOSE_UTILISATION * units) return [];
  const surplus = units - Math.max(1, wholeUnits(peak / COMFORTABLE_UTILISATION));
  const monthlyUsd = cents(provisionedMonthlyUsd(prices, line.operation, surplus));
  const facts = { is: 'loose', peak, units } as const;
  return monthlyUsd < 1 ? [] : [{ severity: 'info', ...lineKeyOf(line), monthlyUsd, facts }];
}

/** Its cost is that of the lines and the storage that would go with it. */
function unusedFinding(evidence: Evidence, { index, silentMs, doubt }: Unused, prices: Prices): Judgement<Waste> {
  const lines = usedLines(evidence).filter((line) => index === null || line.index === index);
  const storage = unique(lines.map((line) => line.index)).map((one) => storageUsd(evidence.info, one, prices));
  const throughput = lines.map(({ operation, present, usage }) =>
    present
      ? provisionedMonthlyUsd(prices, operation, present.meanCapacity)
      : onDemandMonthlyUsd(prices, operation, meanOf(usage.rates.subarray(-IDLE_MINUTES))),
  );
  const priced = !storage.includes(null) ? 'all' : evidence.info || lines[0].present ? 'throughput' : null;
  return {
    kind: index === null ? 'idle-table' : 'unread-index',
    severity: 'info',
    index,
    monthlyUsd: cents(sum(throughput) + sum(storage.map((one) => one ?? 0))),
    facts: { is: 'unused', historyMs: floorTo(silentMs, DAY_MS), priced },
    steps: [doubt ? later('keep-for-now', doubt) : later(index === null ? 'archive-table' : 'delete-index')],
  };
}

function evaluate(evidence: Evidence): Judgement<Waste>[] {
  const { prices, span, info, metrics, scaling, earlierUse, lines: all = [] } = evidence;
  const [lines, historyMs] = [usedLines(evidence), span.untilMs - span.fromMs];
  if (!prices || lines.length === 0) return [];
  const free = lines.filter((line) => {
    const { hold, floor } = dutyOf(line, all);
    return !hold && !floor;
  });
  if (historyMs < MIN_HISTORY_MS) return earlyWaste(evidence, free, historyMs, prices);
  // A rule sees one Region. A replica without traffic is a standby, and its index may be read in another.
  if (info?.replicaRegions.length) return [];
  const unused = unusedParts({ info, metrics, scaling, span, earlierUse }, all);
  return [
    ...(unused.some(({ index }) => index === null) ? [] : free.flatMap((line) => loose(line, prices))),
    ...unused.map((part) => unusedFinding(evidence, part, prices)),
  ];
}

/** The switch that a young, idle table is offered before it can have a verdict. */
export const idleSwitchOf = ({ steps }: Finding): Remedy | undefined => steps.find(({ is }) => is === 'switch-idle');

export const waste: Rule<Waste> = {
  kinds: ['over-provisioned', 'idle-table', 'unread-index'],
  stage: 'standing',
  needs: CAPACITY_NEEDS,
  evaluate,
  words({ table, index, operation, monthlyUsd = 0, facts }) {
    const cost = `${usd(monthlyUsd)} a month`;
    if (facts.is === 'loose')
      return {
        title: `Unused ${operation} capacity on ${resourceName(table, index)}`,
        evidence: [
          `The busiest minute used ${plural(facts.peak, 'unit')} a second of ${count(facts.units)}. The surplus costs an estimated ${cost}.`,
        ],
      };
    const history = duration(facts.historyMs);
    if (facts.is === 'early') {
      const used = (use: Use): string =>
        `${count(use.peak, 1)} of the ${count(use.units)} ${use.operation} units of ${resourceName(table, use.index)}`;
      return {
        title: `${cost} is paid for capacity that is almost unused`,
        evidence: [`In ${history}, the busiest minute used ${facts.uses.map(used).join(', and ')}.`],
      };
    }
    const costs = facts.priced
      ? ` It costs an estimated ${cost}${facts.priced === 'all' ? ', storage included' : ''}.`
      : '';
    return {
      title: index === null ? 'Idle table' : `Index ${index} is never read`,
      evidence: [`No reads ${index === null ? 'or writes ' : ''}in ${history}.${costs}`],
    };
  },
  remedies: words,
};
