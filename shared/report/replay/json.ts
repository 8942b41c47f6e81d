import type { ReplayResult } from '../../replay/replay.ts';
import { worded } from '../../rules/worded.ts';
import { alertJson } from '../notices/alert.ts';
export const replayJson = ({
  records,
  tables,
  findings,
  alerts,
  savings,
  requests,
  unattributed,
  notes,
  gaps,
}: ReplayResult) => ({
  records,
  tables: tables.map(({ ref, records: counted, writeUnits, indexes, topKeys, probed }) => ({
    ...ref,
    records: counted,
    writeUnits,
    indexes,
    topKeys: topKeys.map(({ track, key, writeUnits: units, errorUnits, peakUnitsPerSecond }) => ({
      index: track.index,
      key,
      writeUnits: units,
      peakUnitsPerSecond,
      errorUnits,
    })),
    ...(probed.span && { probedKeys: probed.topKeys.map(({ timeline: _, ...top }) => top) }),
  })),
  findings: findings.map(worded),
  alerts: alerts.map(alertJson),
  savings,
  requests,
  unattributed,
  notes,
  gaps,
});
