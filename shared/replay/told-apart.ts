// Tells apart the tables of a replay that share a name.

import { groupBy } from '../base/lists.ts';
import { labeller } from '../fleet/member.ts';
import { withProfile } from '../model/command.ts';
import { subjectOf } from '../model/finding.ts';
import type { TableRef } from '../model/table.ts';
import { gathered, type ReplayedTable, type ReplayResult } from './replay.ts';

const placed = (ref: TableRef) => ({ ...ref, accountName: null, region: ref.region ?? 'unknown Region' });

/** Their commands name their account. With `isForDisplay`, so do their names. */
export function toldApart(result: ReplayResult, isForDisplay: boolean): ReplayResult {
  const byName = groupBy(result.tables, ({ ref }) => ref.name);
  const apart = (table: ReplayedTable): ReplayedTable => {
    const namesakes = (byName.get(table.ref.name) ?? []).map(({ ref }) => placed(ref));
    if (namesakes.length === 1) return table;
    const { account } = table.ref;
    const profile = namesakes.some((other) => other.account !== account) ? account : null;
    const name = isForDisplay ? labeller(namesakes)(placed(table.ref)) : table.ref.name;
    const ref = { ...table.ref, name };
    const timelines = new Map(table.timelines);
    const findings = table.findings.map((finding) => {
      const shown = { ...withProfile(finding, profile), table: name };
      const timeline = timelines.get(subjectOf(finding));
      if (timeline) timelines.set(subjectOf(shown), timeline);
      return shown;
    });
    const alerts = table.alerts.map((alert) => ({ ...withProfile(alert, profile), table: ref }));
    const { requests, unattributed } = table.probed;
    const renamed = <Row>(rows: Row[]): Row[] => rows.map((row) => ({ ...row, table: name }));
    const probed = { ...table.probed, requests: renamed(requests), unattributed: renamed(unattributed) };
    return { ...table, ref, probed, findings, alerts, timelines, savings: renamed(table.savings) };
  };
  return { ...result, ...gathered(result.tables.map(apart)) };
}
