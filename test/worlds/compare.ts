// Holds what each destination received under faults against the same world without them.
import { isDeepStrictEqual } from 'node:util';
import { groupBy, sum, unique } from '../../shared/base/lists.ts';
import { MINUTE, range, START_MS } from '../support/builders.ts';
import { play, throttlesAt } from './play.ts';
import { DELIVERY, scheduleOf, worldOf } from './world.ts';

export const SCHEDULES_PER_WORLD = 20;

const minuteOf = (time) => (Date.parse(time) - START_MS) / MINUTE;
const isClosing = ({ reason }) => reason === 'recovered' || reason === 'deleted';

/**
 * An alert that was sent and not then saved is sent again, which is the one repeat that is allowed. Without those,
 * each must have arrived exactly once. A reminder depends only on how long the faults lasted.
 */
const alertsOf = ({ received }, destination, table) =>
  received
    .filter(
      (one) =>
        one.destination === destination && one.alert.table === table && one.isSaved && one.alert.reason !== 'reminded',
    )
    .map(({ alert }) => alert);

const brief = (alerts) => alerts.map(({ reason, severity, incidentId }) => `${reason} ${severity} ${incidentId}`);
const isSameSubject = (a, b) => ['kind', 'index', 'operation'].every((name) => a[name] === b[name]);

/** Faults that delay a table's whole evidence at once. Under the others, its minutes come in another order or in part. */
function keepsOrder({ hot }, { kind, how }) {
  if (DELIVERY.includes(kind) || kind === 'overlap') return how !== 'slowly' || !hot;
  if (hot) return kind === 'describe' && how !== 'slowly';
  return ['schedule', 'crashes', 'stateWrites', 'oneTable', 'describe', 'heat', 'shardLag'].includes(kind)
    ? how !== 'slowly'
    : ['cloudWatch', 'state'].includes(kind) && how === 'down';
}

function* disorder(alerts) {
  let open = null;
  const ended = new Set();
  for (const alert of alerts) {
    if (ended.has(alert.incidentId)) yield `${alert.reason} came after the end of its incident`;
    if (open && open !== alert.incidentId) yield 'two incidents are interleaved';
    if (open && alert.reason === 'opened') yield 'an incident opened twice';
    open = isClosing(alert) ? null : alert.incidentId;
    if (!open) ended.add(alert.incidentId);
  }
  if (open) yield 'an incident never ended';
  if (unique(alerts.map(({ at }) => at)).length < alerts.length) yield 'an alert was repeated';
}

/** A key's finding runs from its first hot minute to its last. A stream that lags can share those between two incidents. */
function hotMinutesOf({ hot }, finding) {
  if (!['hot-key', 'hot-index-key'].includes(finding.kind)) return [finding];
  const timeOf = (minute) => new Date(START_MS + minute * MINUTE).toISOString();
  return hot.spans
    .flatMap(({ from, until }) => range(until - from, (i) => from + i))
    .map((minute) => ({ ...finding, from: timeOf(minute), until: timeOf(minute + 1) }))
    .filter(({ from, until }) => from >= finding.from && until <= finding.until);
}

/** Each trouble that the faultless run announced lies within an incident that was announced as severely, with its key. */
function* losses(expected, alerts, wantsKey) {
  const incidents = [...groupBy(alerts, ({ incidentId }) => incidentId).values()];
  for (const finding of expected.filter((alert) => !isClosing(alert)).flatMap(({ findings }) => findings)) {
    const tells = (incident) =>
      incident.some(
        (alert) => !isClosing(alert) && (alert.severity === 'critical' || finding.severity === 'warning'),
      ) &&
      incident
        .at(-1)
        .findings.some((one) => isSameSubject(one, finding) && one.from <= finding.from && one.until >= finding.until);
    if (!incidents.some(tells)) yield `lost: ${finding.severity} ${finding.kind} from ${finding.from}`;
    if (wantsKey && finding.key && !alerts.some((alert) => !isClosing(alert) && alert.findings.some(({ key }) => key)))
      yield 'the key was not sent';
  }
}

function* miscounts(table, alerts, isUpgraded) {
  for (const { findings, totals, at } of alerts.filter(isClosing)) {
    const [from, until] = [
      Math.min(...findings.map((one) => minuteOf(one.from))),
      Math.max(...findings.map((one) => minuteOf(one.until))),
    ];
    const truth = (last) => sum(range(Math.floor(last - from), (i) => throttlesAt(table, from + i)));
    if (!totals ? !isUpgraded : totals.throttles < truth(until) || totals.throttles > truth(minuteOf(at) + 1))
      yield `${totals?.throttles} throttles were counted, of ${truth(until)}`;
  }
  for (const { peakUnitsPerSecond } of alerts.flatMap(({ findings }) => findings))
    if (peakUnitsPerSecond > 2 * table.hot.shards) yield `a key was counted at ${peakUnitsPerSecond} units a second`;
}

function* faultsOfTable(table, schedule, faultless, faulty, tally) {
  const isExact = !schedule.upgradeAt && schedule.faults.every((fault) => keepsOrder(table, fault));
  // A hot key that is read late may fall into an incident about reads, where it is no news.
  const hasReadTrouble = table.throttling.some(({ operation }) => operation === 'Read');
  for (const destination of ['sns', 'pager']) {
    const [expected, alerts] = [faultless, faulty].map((outcome) => alertsOf(outcome, destination, table.name));
    tally[isExact ? 'exact' : 'covered'] += expected.length;
    if (isExact && !isDeepStrictEqual(brief(alerts), brief(expected)))
      yield `${destination} got ${brief(alerts)}, not ${brief(expected)}`;
    const wanted = expected.map((alert) => ({
      ...alert,
      findings: alert.findings
        .filter(({ severity }) => destination === 'sns' || severity === 'critical')
        .flatMap((finding) => hotMinutesOf(table, finding)),
    }));
    for (const text of [
      ...disorder(alerts),
      ...losses(wanted, alerts, destination === 'sns' && !hasReadTrouble),
      ...miscounts(table, alerts, !!schedule.upgradeAt),
    ])
      yield `${destination}: ${text}`;
  }
  const [sns, slack] = ['sns', 'slack'].map((destination) => alertsOf(faulty, destination, table.name));
  const reasons = (alerts) => `${alerts.map(({ reason }) => reason)}`;
  if (reasons(sns) !== reasons(slack)) yield `Slack got ${reasons(slack)}, and SNS ${reasons(sns)}`;
  if (sns.some(({ incidentId }) => !faulty.filed.includes(incidentId))) yield 'an incident is not in the history';
  if (sns.length > 0 && alertsOf(faultless, 'sns', table.name).length === 0) yield 'a false alert';
}

/** Plays all the schedules of one world. A failure names its seeds. */
export async function checkWorld(seed, schedules = range(SCHEDULES_PER_WORLD)) {
  const world = worldOf(seed);
  const faultless = await play(world);
  const tally = { schedules: 0, exact: 0, covered: 0, repeats: 0, failures: [] };
  for (const number of schedules) {
    const schedule = scheduleOf(world, seed * SCHEDULES_PER_WORLD + number);
    const faulty = await play(world, schedule);
    const found = [
      ...world.tables.flatMap((table) =>
        Array.from(faultsOfTable(table, schedule, faultless, faulty, tally), (text) => `${table.name} ${text}`),
      ),
      ...(faulty.received.some(({ wasSavedFirst }) => !wasSavedFirst) ? ['an alert was sent before it was saved'] : []),
      ...(isDeepStrictEqual(faulty.last, faultless.last) ? [] : [`it ended with ${JSON.stringify(faulty.last)}`]),
    ];
    const faults = schedule.faults.map(({ kind, how, from, until }) => `${kind} ${how} ${from}-${until}`).join(', ');
    tally.failures.push(
      ...found
        .slice(0, 2)
        .map((text) => `world ${seed}, schedule ${number} (${faults}; upgrade ${schedule.upgradeAt}): ${text}`),
    );
    tally.schedules++;
    tally.repeats += faulty.received.filter(({ isSaved }) => !isSaved).length;
  }
  return tally;
}
