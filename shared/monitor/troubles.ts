// When a table was in trouble. Minutes are read more than once and out of order, and this tells the new from the known.
import { cover, type Span } from '../base/time.ts';
import { FINDING_STAGES, type Finding, type Severity, type Stage, severityRank } from '../model/finding.ts';

export interface Trouble extends Span {
  stage: Stage;
  severity: Severity;
}

export const isKnownTrouble = (troubles: readonly Trouble[], finding: Finding): boolean =>
  troubles.some(
    ({ stage, severity, fromMs, untilMs }) =>
      stage === FINDING_STAGES[finding.kind] &&
      severityRank(severity) >= severityRank(finding.severity) &&
      finding.untilMs > fromMs &&
      finding.untilMs <= untilMs,
  );

/** One span for each stage and severity. */
export function withTroubles(troubles: readonly Trouble[], findings: readonly Finding[]): Trouble[] {
  const byLevel = new Map<string, Trouble>();
  const found = findings.map(({ kind, severity, fromMs, untilMs }) => ({
    stage: FINDING_STAGES[kind],
    severity,
    fromMs,
    untilMs,
  }));
  for (const trouble of [...troubles, ...found]) {
    const level = `${trouble.stage} ${trouble.severity}`;
    byLevel.set(level, { ...trouble, ...cover(trouble, byLevel.get(level) ?? null) });
  }
  return [...byLevel.values()];
}
