// The data that the report's script draws. It is plain JSON.
import type { Advice } from '../../shared/advice/advice.ts';
import type { LineChart } from '../../shared/advice/chart-data.ts';
import type { Section } from '../../shared/advice/fleet/words.ts';
import { peakOf } from '../../shared/base/lists.ts';
import { count, keyLabel, plural } from '../../shared/base/text.ts';
import type { Span } from '../../shared/base/time.ts';
import { type FindingJson, findingJson, isAlerting, type Severity } from '../../shared/model/finding.ts';
import type { ReplayedTable, ReplayResult } from '../../shared/replay/replay.ts';
import type { Timeline } from '../../shared/replay/top-keys.ts';
import { findingTimeline, peaksOver, replayHeadline } from '../../shared/replay/views.ts';
import type { IncidentsView } from './incident-view.ts';

export interface HeatMap {
  fromMs: number;
  stepMs: number;
  /** The busiest second of each step, busiest row first. */
  rows: { label: string; peaks: number[] }[];
}

export interface ReplayView {
  headline: { tone: Severity | 'good'; text: string };
  findings: FindingJson[];
  tables: { name: string; summary: string; heatMap: HeatMap | null }[];
  alerts: { atMs: number; table: string; reason: string; severity: Severity }[];
  notes: string[];
}

export interface AdviceView {
  tables: { advice: Advice; charts: LineChart[] }[];
  /** What could not be read. */
  missing?: string[];
  sections?: Section[];
  notes: string[];
}

export interface ReportData {
  banner?: string;
  replay?: ReplayView;
  advice?: AdviceView;
  incidents?: IncidentsView;
}

const COLUMNS = 180;
const ROWS = 14;
const MAX_FINDINGS = 100;

function heatMapOf(table: ReplayedTable, span: Span): HeatMap {
  const onIndex = (index: string | null): string => (index === null ? '' : `${index}: `);
  const labels = new Map<Timeline | undefined, string>([
    ...table.findings
      .filter(isAlerting)
      .slice(0, ROWS)
      .map(
        (finding) =>
          [
            findingTimeline(table, finding),
            onIndex(finding.index) + (finding.key ? keyLabel(finding.key) : finding.shardId),
          ] as const,
      ),
    ...table.topKeys.map(({ track, key, timeline }) => [timeline, onIndex(track.index) + keyLabel(key)] as const),
  ]);
  const rows = [...labels].flatMap(([timeline, label]) =>
    timeline ? [{ label, peaks: peaksOver(timeline, span, COLUMNS).peaks }] : [],
  );
  return {
    fromMs: span.fromMs,
    stepMs: peaksOver(new Map(), span, COLUMNS).stepMs,
    rows: rows.sort((a, b) => peakOf(b.peaks) - peakOf(a.peaks)).slice(0, ROWS),
  };
}

export function replayView(result: ReplayResult): ReplayView {
  const { findings, records } = result;
  return {
    headline: replayHeadline(result),
    findings: findings.slice(0, MAX_FINDINGS).map(findingJson),
    tables: result.tables.map((table) => ({
      name: table.ref.name,
      summary: `${plural(table.records, 'record')}, ${plural(table.writeUnits, 'write unit')}`,
      heatMap: table.span && heatMapOf(table, table.span),
    })),
    alerts: result.alerts.map(({ atMs, table, reason, severity }) => ({ atMs, table: table.name, reason, severity })),
    notes: [
      `Read ${plural(records.read, 'record')}: ${count(records.counted)} counted, ${count(records.duplicates)} repeated, ${count(records.rejected)} rejected.`,
      ...(findings.length > MAX_FINDINGS
        ? [`Only the worst ${MAX_FINDINGS} of ${count(findings.length)} findings are shown.`]
        : []),
      ...result.notes,
    ],
  };
}
