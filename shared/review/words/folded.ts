// Findings that say nearly the same thing are shown as one. JSON keeps them all.

import { groupBy, unique } from '../../base/lists.ts';
import type { FindingJson } from '../../model/finding.ts';
import type { Advice } from '../result.ts';

/** Too little capacity is no news beside the throttling that it causes. */
const isEcho = (finding: FindingJson, all: readonly FindingJson[]): boolean =>
  ['under-provisioned', 'index-underprovisioned'].includes(finding.kind) &&
  !finding.doNow.some(({ command }) => command) &&
  all.some(
    ({ cause, index, operation }) =>
      cause === 'provisioned' && index === finding.index && operation === finding.operation,
  );

export function foldedFindings(findings: readonly FindingJson[]): FindingJson[] {
  const alike = groupBy(
    findings.filter((finding) => !isEcho(finding, findings)),
    ({ kind, severity, cause, key }) => JSON.stringify([kind, severity, cause, key]),
  );
  return [...alike.values()].map((group) => {
    const [worst, ...others] = group;
    return {
      ...worst,
      evidence: [
        ...worst.evidence,
        ...(others.length > 0 ? [`Likewise: ${others.map(({ title }) => title).join('; ')}.`] : []),
      ],
      doNow: group.flatMap(({ doNow }) => doNow),
      redesign: unique(group.flatMap(({ redesign }) => redesign)),
    };
  });
}

/** Where the plan for an event is shown, its finding only repeats it. */
export const withoutEventFinding = (findings: readonly FindingJson[]): FindingJson[] =>
  findings.filter(({ kind }) => kind !== 'event-unready');

/** A saving says all that its finding does. */
export const findingsBesideSavings = ({ findings, savings }: Advice): FindingJson[] =>
  findings.filter((one) => !savings.some(({ kind, index }) => kind === one.kind && index === one.index));
