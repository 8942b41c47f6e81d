// Drives one table's incidents through a recording, with recorded time as the clock.
import { knownSwitches } from '../advice/verdict.ts';
import { unique } from '../base/lists.ts';
import { MINUTE_MS, type Span, shortTime } from '../base/time.ts';
import type { Config } from '../config/schema.ts';
import { settingsFor } from '../config/table-settings.ts';
import { assessTable, LOOKBACK_MS, type Streaks } from '../diagnosis/assess.ts';
import type { Heat } from '../heat/detect.ts';
import { type Finding, subjectOf, worstPerSubject } from '../model/finding.ts';
import { dataSpan, type TableMetrics } from '../model/metrics.ts';
import type { TableInfo, TableRef } from '../model/table.ts';
import { type Alert, advanceIncident, type Incident } from '../monitor/incident.ts';
import { lifecycleRules } from '../monitor/silences.ts';

interface Subject {
  ref: TableRef;
  info: TableInfo | null;
  metrics: TableMetrics;
  heat: Map<number, Heat[]>;
  /** The time over which the table would have shown trouble, had there been any. */
  watched: Span | null;
}

/** The minutes in which something could open an incident. Between them, an idle table needs no ticks. */
function eventfulMinutes({ heat, metrics }: Subject): number[] {
  const throttled = metrics
    .filter(({ metric }) => metric.endsWith('ThrottleEvents'))
    .flatMap(({ layers }) => layers)
    .flatMap(({ fromMs, values }) =>
      [...values.keys()].filter((i) => values[i] > 0).map((i) => fromMs + i * MINUTE_MS),
    );
  return unique([...heat.keys(), ...throttled]).sort((a, b) => a - b);
}

/** Ticks at the end of each minute, as the stack's watch does. */
export function driveIncidents(
  subject: Subject,
  config: Config,
): { findings: Finding[]; alerts: Alert[]; notes: string[] } {
  const { ref, info, metrics, heat, watched } = subject;
  const rules = lifecycleRules(config, ref.name);
  const { thresholds } = settingsFor(config, ref.name);
  const metricsSpan = dataSpan(metrics);

  const fixed = {
    table: ref,
    info,
    metrics,
    metricsSpan,
    thresholds,
    switches: knownSwitches(info, []),
    switchRule: config.advice.switchRule,
    scaling: null,
    contributors: [],
  };
  const worst = new Map<string, Finding>();
  const alerts: Alert[] = [];
  let incident: Incident | null = null;
  let streaks: Streaks = {};
  let nowMs = 0;
  const isOpen = (): boolean => !!incident && !incident.closed;

  for (const minuteMs of eventfulMinutes(subject)) {
    nowMs = Math.max(nowMs, minuteMs);
    while (watched && nowMs < watched.untilMs && (nowMs < minuteMs + LOOKBACK_MS || isOpen())) {
      nowMs += MINUTE_MS;
      const span = { fromMs: nowMs - LOOKBACK_MS, untilMs: nowMs };
      const recent = Array.from(
        { length: LOOKBACK_MS / MINUTE_MS },
        (_, i) => heat.get(span.fromMs + i * MINUTE_MS) ?? [],
      ).flat();
      const assessed = assessTable({ ...fixed, span, nowMs, heat: recent }, streaks);
      streaks = assessed.streaks;
      for (const finding of assessed.findings) {
        const known = worst.get(subjectOf(finding));
        worst.set(subjectOf(finding), known ? worstPerSubject([known, finding])[0] : finding);
      }
      // Past the end of the metrics, nothing shows that throttling stopped.
      const isBlind = nowMs > (metricsSpan?.untilMs ?? 0) && incident?.active.some(({ kind }) => kind === 'throttling');
      const decision = advanceIncident(
        incident,
        { table: ref, findings: assessed.findings, known: isBlind ? null : span },
        nowMs,
        rules,
      );
      incident = decision.incident;
      if (decision.alert) alerts.push(decision.alert);
    }
  }
  const notes = isOpen() ? [`${ref.name}: the input ends at ${shortTime(nowMs)} with its incident still open.`] : [];
  return { findings: worstPerSubject(worst.values()), alerts, notes };
}
