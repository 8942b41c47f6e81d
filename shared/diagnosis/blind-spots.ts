// Findings about the monitor itself: what it has been asked to watch and cannot see.

import type { Span } from '../base/time.ts';
import type { Finding } from '../model/finding.ts';
import type { TableInfo } from '../model/table.ts';

/** What Lambda says of the mapping that feeds the stream function. */
export interface MappingState {
  isPaused: boolean;
  /** Whether it has the one-minute tumbling window that the stream function relies on. */
  hasWindow: boolean;
  problem: string | null;
}

const blank = (table: string, span: Span) => ({ table, index: null, key: null, ...span, redesign: [] });

/** Why a listed stream shows nothing, or less than it could. */
export function streamFindings(
  info: TableInfo,
  listedArn: string,
  mapping: MappingState | undefined,
  span: Span,
): Finding[] {
  const finding = (severity: Finding['severity'], title: string, evidence: string, text: string): Finding[] => [
    { kind: 'stream-blind', severity, ...blank(info.name, span), title, evidence: [evidence], doNow: [{ text }] },
  ];
  const blind = (title: string, text: string, severity: Finding['severity'] = 'warning'): Finding[] =>
    finding(severity, title, 'Hot keys cannot be seen on this table. Its throttles are still watched.', text);
  if (!info.stream)
    return blind(
      'Its stream was disabled',
      'Enable the stream and attach it again. To stop watching it, remove it from "streams" in tablewise.yml, or from the code that attached it.',
    );
  if (info.stream.arn !== listedArn)
    return blind(
      'Its stream was replaced',
      'To read the new stream, redeploy tablewise, or the code that attached the old one. If that names the stream by its ARN, update the ARN first.',
    );
  if (mapping?.isPaused)
    return blind(
      'Reading of its stream is paused',
      'Enable its event source mapping, or run "npm run resume".',
      'info',
    );
  if (mapping && !mapping.hasWindow)
    return blind('Its stream is attached wrongly', 'Set TumblingWindowInSeconds to 60 on its event source mapping.');
  if (mapping?.problem)
    return blind(
      'Lambda cannot read its stream',
      `Lambda says "${mapping.problem}". "tablewise doctor" checks the usual causes.`,
    );
  const { viewType } = info.stream;
  if (viewType === 'NEW_AND_OLD_IMAGES') return [];
  const hidden =
    viewType === 'KEYS_ONLY'
      ? 'cannot see indexes or item sizes'
      : 'cannot see index keys move, or the size of both images';
  return finding(
    'info',
    `Its stream is ${viewType}`,
    `tablewise ${hidden}, so its figures are lower bounds.`,
    'Only NEW_AND_OLD_IMAGES shows everything.',
  );
}

/** One failed hour is usually a passing fault, so only the second in a row alerts. */
export const unknownFinding = (table: string, reason: string, isRepeated: boolean, span: Span): Finding => ({
  kind: 'metrics-unknown',
  severity: isRepeated ? 'warning' : 'info',
  ...blank(table, span),
  title: 'Its state is unknown',
  evidence: [`The table or its metrics could not be read: ${reason}`],
  doNow: [
    { text: "Check the table's resource policy and any service control policy, or exclude it in tablewise.yml." },
  ],
});
