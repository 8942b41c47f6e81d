// What a rule is. docs/architecture.md shows how to add one.

import type { Span } from '../base/time.ts';
import type { Line, Replica } from '../capacity/line.ts';
import type { Scaled } from '../capacity/targets.ts';
import type { ChangeRules } from '../change/rules.ts';
import type { Thresholds } from '../config/schema.ts';
import type { Prices } from '../formulas/prices.ts';
import type { ModeSwitch } from '../formulas/switch-rule.ts';
import { OPERATIONS, type Operation } from '../formulas/units.ts';
import type { HeatFacts } from '../heat/detect.ts';
import type { EarlierUse, Statement } from '../model/bill.ts';
import type { Finding, FindingJson, Remedy, Stage } from '../model/finding.ts';
import type { Contributors, Metric, TableMetrics } from '../model/metrics.ts';
import type { Quotas } from '../model/quotas.ts';
import type { TableRef } from '../model/table.ts';
/**
 * When the stack reads a metric. `scan` reads them all, and `why` all but the daily ones.
 * - `sweep`: every minute, of every table. Only the throttle counts, which Metrics Insights finds cheaply.
 * - `throttled`: every minute, of the reads or writes that are throttling.
 * - `incident`: every minute, of a table that is in trouble. Every five, of one with `watchHealth` or any other incident.
 * - `failing`: with those, once the rule's own have counted some failures.
 * - `survey`: in each survey of a table.
 * - `daily`: with the history that advice is made from.
 */
export type Cadence = 'sweep' | 'throttled' | 'incident' | 'failing' | 'survey' | 'daily';

/** What is known of one table over a span. A rule whose part of it is missing finds nothing. */
export interface Evidence extends Scaled {
  table: TableRef;
  span: Span;
  nowMs: number;
  metrics: TableMetrics;
  /** Absent or null when the account's quotas were not read. */
  quotas?: Quotas | null;
  replicas?: readonly Omit<Replica, 'metrics'>[];
  switches: readonly ModeSwitch[];
  rules: ChangeRules;
  thresholds: Thresholds;
  /** The advisor passes the lines that it plans with, so that both speak of the same capacity. */
  lines?: readonly Line[];
  prices?: Prices | null;
  statements?: readonly Statement[];
  earlierUse?: readonly EarlierUse[];
  /** The stream's heat, weighed against the throttles of the same minutes. */
  heat?: readonly Finding<HeatFacts>[];
  contributors?: readonly Contributors[];
}

/** Unless it says otherwise, it is of its rule's first kind, is about the whole table and the whole span, and has no steps. */
export type Judgement<Facts> = Pick<Finding<Facts>, 'severity' | 'facts'> & Partial<Finding<Facts>>;

export type Words = Pick<FindingJson, 'title' | 'evidence'>;
export type RemedyWords = Record<string, string | ((facts: never) => string)>;

export interface Rule<Facts = unknown, Input = Evidence> {
  /** More than one only where a single judgement chooses among them. */
  kinds: readonly string[];
  stage: Stage;
  needs?: Partial<Record<Cadence, readonly Metric[]>>;
  evaluate(input: Input): Judgement<Facts>[];
  words(finding: Finding<Facts>): Words;
  /** For a finding that can end without the table having recovered: what to say when its incident closes. */
  ending?(finding: Finding<Facts>, atMs: number): string | false;
  /** The words of the steps that are its own. */
  remedies?: RemedyWords;
}

export const judge = <Facts, Input extends { table: { name: string }; span: Span }>(
  rule: Rule<Facts, Input>,
  input: Input,
): Finding<Facts>[] =>
  rule.evaluate(input).map((found) => ({
    ...{ kind: rule.kinds[0], stage: rule.stage, table: input.table.name, index: null, key: null, steps: [] },
    ...input.span,
    ...found,
  }));

type FactsOf<Text> = Text extends (facts: infer Facts) => string ? [Facts] : [];

/** Makes steps of these kinds, each with the facts that its words take. */
export function remediesOf<Texts extends RemedyWords>(words: Texts) {
  const due =
    (when: Remedy['when']) =>
    <Is extends keyof Texts & string>(is: Is, ...[facts]: FactsOf<Texts[Is]>): Remedy =>
      facts === undefined ? { is, when } : { is, when, facts };
  return { words, now: due('now'), later: due('later') };
}

/** A metric that the table and each GSI have, for reads and for writes. */
export const perLine = (nameOf: (operation: Operation) => string, rest?: Partial<Metric>): Metric[] =>
  OPERATIONS.map((operation) => ({ name: nameOf(operation), statistic: 'Sum', isPerIndex: true, operation, ...rest }));
