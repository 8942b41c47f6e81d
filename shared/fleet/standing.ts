// How much attention a table needs, in every output. A table that could not be judged never passes for a healthy one.

import type { EventPlan } from '../events/event-plan.ts';
import { type FindingJson, isAlerting, type Severity, severityRank } from '../model/finding.ts';
import type { LineChart } from '../review/chart-data.ts';
import type { MeasuredThrottles } from '../review/measured-throttles.ts';
import { type Advice, isDoubted, largestSavingFirst } from '../review/result.ts';
import { foldedFindings, withoutEventFinding } from '../review/words/folded.ts';
import type { FleetAdvice } from './member.ts';

/** From the least pressing to the most. */
const LEVELS = [
  'No finding',
  'Throttles unknown',
  'Some throttles',
  'Worth a look',
  'Not judged',
  'Warning',
  'Critical',
  'Throttled',
] as const;

/** Stored advice comes without charts and throttles. */
export interface ReviewedTable {
  advice: Advice & Partial<FleetAdvice>;
  charts?: LineChart[];
  throttles?: MeasuredThrottles;
}

export interface Standing {
  level: (typeof LEVELS)[number];
  /** Null for a table with nothing to point out. */
  severity: Severity | null;
  /** The findings that would alert, most pressing first. */
  trouble: FindingJson[];
  /** The advice costs more only where today's settings fall short, which a finding need not show yet. */
  fallsShort: boolean;
}

export type Ranked<Table extends ReviewedTable = ReviewedTable> = Table & { standing: Standing };

type Pressing = Pick<FindingJson, 'kind' | 'severity'>;

/** Requests that are being refused come before anything that only could be. */
export const mostPressingFirst = (a: Pressing, b: Pressing): number =>
  Number(b.kind === 'throttling') - Number(a.kind === 'throttling') ||
  severityRank(b.severity) - severityRank(a.severity);

export const isJudged = (advice: Advice): boolean => advice.verdict !== 'undecided' && !isDoubted(advice);
export const throttlesIn = ({ throttles }: ReviewedTable): number => throttles?.total ?? 0;

export function standingOf(table: ReviewedTable): Standing {
  const { advice, throttles } = table;
  const findings = withoutEventFinding(foldedFindings(advice.findings));
  const trouble = findings.filter(isAlerting).sort(mostPressingFirst);
  const fallsShort = advice.savingMonthlyUsd < 0 && trouble.length === 0;
  const at = (level: Standing['level'], severity: Severity | null): Standing => ({
    level,
    severity,
    trouble,
    fallsShort,
  });
  const severity = trouble.some((finding) => finding.severity === 'critical') ? 'critical' : 'warning';
  if (trouble[0]?.kind === 'throttling') return at('Throttled', severity);
  if (severity === 'critical') return at('Critical', severity);
  if (trouble.length > 0 || fallsShort || advice.event?.isReady === false) return at('Warning', severity);
  if (!isJudged(advice)) return at('Not judged', 'warning');
  if (findings.length > 0) return at('Worth a look', 'info');
  if (throttlesIn(table) > 0) return at('Some throttles', 'info');
  return at(throttles?.isComplete ? 'No finding' : 'Throttles unknown', null);
}

const levelOf = ({ standing }: Ranked): number => LEVELS.indexOf(standing.level);

export const needsAttention = (table: Ranked): boolean => levelOf(table) >= LEVELS.indexOf('Warning');
export const isCritical = ({ standing }: Ranked): boolean => standing.severity === 'critical';

const isCalm = (table: Ranked): boolean => levelOf(table) < LEVELS.indexOf('Not judged');

const worstFirst = (a: Ranked, b: Ranked): number =>
  levelOf(b) - levelOf(a) || Number(isCritical(b)) - Number(isCritical(a)) || throttlesIn(b) - throttlesIn(a);

/** Trouble comes first, then what could not be judged, and then the largest saving. */
export const ranked = <Table extends ReviewedTable>(tables: readonly Table[]): Ranked<Table>[] =>
  tables
    .map((table) => ({ ...table, standing: standingOf(table) }))
    .sort((a, b) => (isCalm(a) && isCalm(b) ? 0 : worstFirst(a, b)) || largestSavingFirst(a.advice, b.advice));

type Planned = { event: EventPlan | null };

/** Those that could not be planned come first, since nothing is known to hold. */
export const worstEventFirst = <T extends Planned>(all: readonly T[]): (T & { event: EventPlan })[] =>
  all
    .filter((one): one is T & { event: EventPlan } => !!one.event)
    .sort(
      (a, b) =>
        Number(a.event.isReady) - Number(b.event.isReady) ||
        (b.event.unpreparedRefusedShare ?? 2) - (a.event.unpreparedRefusedShare ?? 2),
    );
