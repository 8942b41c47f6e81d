// One table's plan for an event: what breaks, what to do about it, and what nothing can cure.

import { peakOf } from '../../base/lists.ts';
import { cents } from '../../base/text.ts';
import { isoTime } from '../../base/time.ts';
import type { PlannedEvent } from '../../config/events.ts';
import type { Config } from '../../config/schema.ts';
import { matchesAny, settingsFor } from '../../config/table-settings.ts';
import { DEFAULT_ACCOUNT_QUOTA, PARTITION_LIMIT } from '../../formulas/partitions.ts';
import { OPERATIONS } from '../../formulas/units.ts';
import type { AdviceInput, PricedLine } from '../lines.ts';
import { knownSwitches } from '../verdict.ts';
import { accountQuotaText, breakText, hotKeyText, lateText, tableQuotaText, unmeasuredText } from '../words/event.ts';
import { breaksOf, quotaOf, type Rules, unpreparedShare } from './breaks.ts';
import { type EventLine, eventLine } from './load.ts';
import { prepare } from './preparation.ts';
import type { EventPlan } from './result.ts';
import { inOrder, quotaStep, runbookOf, type Step } from './runbook.ts';
import { passesAccountQuota } from './schedule.ts';

/** Earliest first. */
export const eventsOf = ({ events }: Config, table: string): PlannedEvent[] =>
  events.filter(({ tables }) => matchesAny(tables, table)).sort((a, b) => a.fromMs - b.fromMs);

export const accountQuotaOf = ({ advice }: Config): number => advice.accountQuota ?? DEFAULT_ACCOUNT_QUOTA;

export const rulesOf = (config: Config, table: string): Rules => ({
  tableQuota: config.advice.tableQuota,
  accountQuota: accountQuotaOf(config),
  throttleBudget: settingsFor(config, table).throttleBudget,
});

export const stepJson = ({ atMs, ...step }: Step): EventPlan['runbook'][0] => ({ ...step, at: isoTime(atMs) });

/** `blocker` says why there is no plan. */
export const unplanned = (
  { name, multiple, fromMs, untilMs, rampMs }: PlannedEvent,
  blocker: string | null,
): EventPlan => ({
  name,
  multiple,
  from: isoTime(fromMs),
  until: isoTime(untilMs),
  rampSeconds: rampMs / 1000,
  unpreparedRefusedShare: null,
  refusedShare: null,
  extraUsd: null,
  preparation: 'none',
  isReady: false,
  breaks: [],
  hotKeys: [],
  areKeysKnown: false,
  provisionedUnits: { read: 0, write: 0 },
  blockers: blocker ? [blocker] : [],
  runbook: [],
  prepare: { commands: [] },
  undo: { commands: [] },
});

/** Each key is taken to keep its share of the writes. */
const hotKeysOf = ({ keyShares = [] }: AdviceInput, lines: readonly EventLine[]): EventPlan['hotKeys'] =>
  keyShares
    .map(({ index, key, share }) => {
      const level = lines.find((line) => line.index === index && line.operation === 'write')?.level ?? 0;
      return { index, key, share, unitsPerSecond: Math.round(share * level) };
    })
    .filter(({ unitsPerSecond }) => unitsPerSecond > PARTITION_LIMIT.write)
    .sort((a, b) => b.unitsPerSecond - a.unitsPerSecond)
    .slice(0, 10);

export function planEvent(
  input: AdviceInput,
  config: Config,
  priced: readonly PricedLine[],
  event: PlannedEvent,
): EventPlan {
  const { info, span } = input;
  if (!info)
    return unplanned(
      event,
      'Its settings are unknown. Give its description with --table, and its auto scaling with --scaling.',
    );
  const rules = rulesOf(config, input.name);
  const occasion = { info, event, nowMs: span.untilMs, rules };
  const lines = priced.map((line) => eventLine(line, event, info));
  const breaks = breaksOf(lines, rules);
  const preparation = prepare(occasion, lines, breaks, {
    rule: config.advice.switchRule,
    history: knownSwitches(info, input.switches),
  });
  const { provisionedUnits, refusedShare } = preparation;

  const beyondQuota = breaks.map(({ line }) => line).filter((line) => line.level > quotaOf(line, rules));
  const beyondAccount = OPERATIONS.filter((operation) =>
    passesAccountQuota({ read: 0, write: 0, [operation]: provisionedUnits[operation] }, rules),
  );
  const hotKeys = hotKeysOf(input, lines);
  const unmeasured = lines.filter(({ usage }) => !usage);
  const blockers = [
    ...beyondQuota.map((line) => tableQuotaText(input, line, quotaOf(line, rules))),
    ...beyondAccount.map((operation) => accountQuotaText(operation, provisionedUnits[operation], rules.accountQuota)),
    ...(refusedShare > rules.throttleBudget && beyondQuota.length === 0 ? [lateText(refusedShare)] : []),
    ...hotKeys.map((hot) => hotKeyText(input, hot)),
    ...(unmeasured.length > 0 ? [unmeasuredText(input, unmeasured)] : []),
  ];
  const described = { ...input, info };
  const steps = inOrder([
    ...OPERATIONS.flatMap((operation) => {
      const level = peakOf(beyondQuota.filter((line) => line.operation === operation).map((line) => line.level));
      return level > 0 ? [quotaStep(input, occasion, 'table', operation, level)] : [];
    }),
    ...beyondAccount.map((operation) => quotaStep(input, occasion, 'account', operation, provisionedUnits[operation])),
    ...runbookOf(described, occasion, lines, preparation),
  ]);
  const commandsOf = (phase: Step['phase']) => ({
    commands: steps.filter((step) => step.phase === phase).flatMap(({ commands }) => commands),
  });
  return {
    ...unplanned(event, null),
    unpreparedRefusedShare: peakOf(lines.map((line) => unpreparedShare(line, rules))),
    refusedShare,
    extraUsd: cents(Math.max(0, preparation.extraUsd)),
    preparation: preparation.kind,
    isReady: preparation.kind === 'none' && blockers.length === 0,
    breaks: breaks.map((one) => ({
      index: one.line.index,
      operation: one.line.operation,
      region: one.line.region,
      usualPeak: cents(one.line.usualPeak),
      eventPeak: one.line.level,
      refusedShare: one.refusedShare,
      limits: one.limits.map(({ limit }) => limit),
      text: breakText(input, one),
    })),
    hotKeys,
    areKeysKnown: !!input.keyShares,
    provisionedUnits,
    blockers,
    runbook: steps.map(stepJson),
    prepare: commandsOf('prepare'),
    undo: commandsOf('undo'),
  };
}
