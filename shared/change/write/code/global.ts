// What AWS::DynamoDB::GlobalTable, and so the CDK's TableV2, can hold of a global table. It makes the scaling targets
// itself, from a range and a target alone, and its writes cannot be fixed.

import { peakOf } from '../../../base/lists.ts';
import { widestBounds } from '../../../capacity/schedule.ts';
import { settingsOf } from '../../setup.ts';
import type { Blueprint, Declared } from './blueprint.ts';
import type { Notes } from './notes.ts';

/** With a minimum that is the maximum, the target has no effect. */
const IDLE_TARGET_PERCENT = 70;

function expressible(line: Declared): Declared {
  const { scaling, units, operation, isRescaled, isResized, was } = line;
  if (units === null) return line;
  // A plan's lower minimum was tried only together with its schedule.
  const min = isRescaled
    ? peakOf([scaling?.range.min ?? 0, ...(scaling?.schedules ?? []).map((one) => one.min ?? 0)])
    : scaling?.range.min;
  const plain = { ...line, was: { ...was, scaling: was.scaling && { ...was.scaling, schedules: [] } } };
  if (scaling?.policy) {
    const range = { min: min ?? 1, max: isRescaled ? widestBounds(settingsOf(line)).max : scaling.range.max };
    return { ...plain, isResized: false, scaling: { ...scaling, range, schedules: [] } };
  }
  const fixed = Math.max(units, min ?? 1);
  const policy = { name: '', targetPercent: IDLE_TARGET_PERCENT };
  const isChanged = isRescaled || isResized;
  const pinned = { range: { min: fixed, max: fixed }, policy, schedules: [] };
  // A replica's own fixed reads are a range of one value, as the commands make them.
  return operation === 'read' && !(line.replica && scaling)
    ? { ...plain, units: fixed, scaling: null, isResized: isChanged, isRescaled: isRescaled && !!was.scaling?.policy }
    : { ...plain, units: fixed, scaling: pinned, isResized: false, isRescaled: isChanged };
}

export const asGlobalTable = (blueprint: Blueprint): Blueprint => ({
  ...blueprint,
  lines: blueprint.lines.map(expressible),
});

/** What `asGlobalTable` had to leave out. */
export function globalNotes({ lines }: Blueprint): Notes {
  const rescaled = lines.filter(({ isRescaled }) => isRescaled);
  return [
    rescaled.some(({ scaling }) => scaling?.schedules.length) &&
      'This type cannot hold scheduled actions, so the highest scheduled minimum is set for the whole day. That can cost more than today: advise again without --use-schedule.',
    rescaled.some(({ was }) => was.scaling?.schedules.length) &&
      "This type cannot remove today's scheduled actions, which would move the new range. Delete them with the AWS CLI.",
    lines.some(({ isRescaled, scaling }) => !isRescaled && scaling?.schedules.length) &&
      'A range that does not change is given as its scheduled actions last left it. Keep your own.',
    rescaled.some(({ scaling }) => scaling?.range.suspended) &&
      'This type cannot resume suspended scaling, which the plan needs. Do that first, with the AWS CLI.',
  ];
}
