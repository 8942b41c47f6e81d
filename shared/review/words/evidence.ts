// What a reader needs to know about the evidence, whatever the verdict.

import { lineName, lineNames } from '../../advice/line-names.ts';
import type { AdviceInput } from '../../advice/lines.ts';
import { unique } from '../../base/lists.ts';
import { count, counted, duration, percent, plural, sentences } from '../../base/text.ts';
import { DAY_MS, MINUTE_MS, spanText, timeText } from '../../base/time.ts';
import { isProvisioned } from '../../capacity/control.ts';
import type { Line } from '../../capacity/line.ts';
import type { World } from '../../capacity/simulate.ts';
import { STRESS_FACTOR } from '../../capacity/trials.ts';
import { recordedRefusedShare } from '../../capacity/usage.ts';
import { FINE_PERIOD_MINUTES } from '../../change/checks/advice.ts';
import type { Prices } from '../../formulas/prices.ts';
import { resourceName } from '../../model/finding.ts';
import { dataSpan, isConsumedMetric } from '../../model/metrics.ts';
import type { ScalingTarget } from '../../model/scaling.ts';

export const methodText = ({ delayMinutes, burstMinutes }: World): string =>
  'Each minute is simulated with burst credit, scaling delay and the decrease quota. ' +
  `A plan must serve the history when AWS is slow (${plural(delayMinutes, 'minute')} to scale, ${burstMinutes * 60} seconds of burst credit), ` +
  `and keep to the throttle budget under stress, when every rise in traffic is also ${percent(STRESS_FACTOR - 1)} taller.`;

function estimatedText(input: AdviceInput, line: Line): string {
  const share = line.usage && recordedRefusedShare(line.usage);
  if (!share) return '';
  const weight = line.usage?.isWeighed ? 'the size of a served request' : 'an assumed one unit';
  const missing = line.usage?.isWeighed ? '' : ' Request counts are missing, so large items would make it more.';
  return `${percent(share)} of the demand for ${lineName(input, line)} is estimated from throttles, at ${weight} each and at most twice what was served.${missing}`;
}

const youthText = ({ index, beganMs }: Line): string =>
  beganMs
    ? `Index ${index} has points only from ${timeText(beganMs)}, so its own days stand in for the earlier ones.`
    : '';

export function evidenceNotes(input: AdviceInput, lines: readonly Line[], periodMinutes: number): string[] {
  const { info, scaling, replicas } = input;
  const unread = replicas.filter((replica) => !replica.scaling).map(({ region }) => region);
  const known = lines.filter(({ usage }) => usage);
  const unknown = lines.filter(({ usage }) => !usage);
  const uncounted = known.filter(({ usage }) => !usage?.refused);
  const external = known.filter(({ control, present }) => control.kind === 'external' && present?.basis === 'measured');
  const isPartial = ({ range, policy, isScheduled }: ScalingTarget): boolean =>
    range ? !policy && !isScheduled && range.min < range.max : !!policy;
  const unknownMeans =
    info?.mode === 'provisioned'
      ? 'The plan leaves them as they are, and on-demand is priced as if they used all of their capacity.'
      : 'They are left out of the figures.';
  return sentences(
    unknown.length > 0 && `Consumption is unknown for the ${lineNames(input, unknown)}. ${unknownMeans}`,
    uncounted.length > 0 &&
      `Throttles are unknown for the ${lineNames(input, uncounted)}, so the demand leaves out any requests that were refused.`,
    known.map((line) => estimatedText(input, line)),
    `Each metric point covers ${duration(periodMinutes * MINUTE_MS)}, which hides any shorter spikes.`,
    !info &&
      (lines.every(({ present }) => present)
        ? 'The present cost comes from the recorded capacity. Without --table no commands can be given.'
        : 'Without --table the current mode and cost are unknown, and no commands can be given.'),
    info &&
      !scaling &&
      'Auto scaling settings were not read, or given with --scaling. If the table has any, its present cost and the commands may be wrong.',
    external.length > 0 &&
      `The capacity for ${lineNames(input, external)} changes in a way that tablewise cannot simulate, so the present cost comes from CloudWatch's record.`,
    scaling?.some(isPartial) &&
      'Some scaling targets came without their policy, or the reverse. They are treated as fixed capacity.',
    unique(lines.map(youthText)),
    replicas.length > 0 &&
      `It is a global table, priced in ${[input, ...replicas].map(({ region }) => region).join(', ')}.`,
    unread.length > 0 &&
      info?.mode !== 'on-demand' &&
      `The auto scaling in ${unread.join(', ')} was not read. It is assumed to be like this Region's, which is what the way back restores there.`,
  );
}

function checkWarning(input: AdviceInput, line: Line): string | null {
  const { check, present, control } = line;
  const name = lineName(input, line);
  if (present?.basis === 'described' && isProvisioned(control) && line.usage)
    return (
      `${control.kind === 'external' ? `The schedule for the ${name} cannot be simulated` : `Auto scaling would never have given the ${name} as much capacity as they have`}, ` +
      `so the present cost is that of the ${counted(control.units, 'unit')} in the table's description. Add the Provisioned metrics to have it measured.`
    );
  if (!check) return null;
  const { simulated, recorded } = check;
  if (!check.capacityAgrees)
    return `The simulation disagrees with CloudWatch's record for the ${name}: the mean capacity was ${count(simulated.meanCapacity)} simulated and ${count(recorded.meanCapacity)} recorded. The present cost is taken from the record.`;
  if (check.throttlesAgree) return null;
  const isWorse = (recorded.refusedShare ?? 0) > (simulated.refusedShare ?? 0);
  return (
    `The simulation disagrees with CloudWatch's record for the ${name}: the share refused was ${percent(simulated.refusedShare ?? 0)} simulated and ${percent(recorded.refusedShare ?? 0)} recorded. ` +
    (isWorse
      ? 'The simulation cannot see bursts within a minute, so any provisioned settings may refuse more than is shown.'
      : 'The advice follows the record.')
  );
}

/** Doubts about the input that could turn the verdict round. */
export function evidenceWarnings(input: AdviceInput, lines: readonly Line[], periodMinutes: number): string[] {
  const { name, metrics, span } = input;
  const cutShort = metrics
    .filter(({ metric }) => isConsumedMetric(metric))
    .flatMap((series) => {
      const covered = dataSpan([series]);
      const fromMs = lines.find(({ index }) => index === series.index)?.beganMs ?? span.fromMs;
      if (!covered || (covered.fromMs < fromMs + 2 * DAY_MS && covered.untilMs > span.untilMs - 2 * DAY_MS)) return [];
      return `${series.metric} of ${resourceName(name, series.index)} has points only from ${spanText(covered)}. The rest is taken as idle: check that the export is whole.`;
    });
  const coarse =
    `Each point is spread evenly over ${duration(periodMinutes * MINUTE_MS)}, which hides the spikes that throttle. ` +
    'If the points are single busy minutes with idle time between, add --period 1m. Commands that size provisioned capacity need points of 5 minutes or less.';
  const disagreements = lines.map((line) => checkWarning(input, line));
  return sentences(periodMinutes > FINE_PERIOD_MINUTES && coarse, cutShort, disagreements);
}

export function priceNote(prices: Prices[]): string {
  const estimated = unique(
    prices.filter((one) => one.estimated.some((field) => field !== 'gbMonth')).map(({ region }) => region),
  );
  const source = prices.some(({ overridden }) => overridden) ? 'your own and list prices' : 'list prices';
  const dates = unique(prices.map(({ region, dated }) => `${region} ${dated}`)).join(', ');
  return `Throughput only, 730 hours, no free tier, at ${source} (${dates}).${estimated.length ? ` Some prices for ${estimated.join(', ')} are estimated.` : ''}`;
}
