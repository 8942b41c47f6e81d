import pMap from 'p-map';
import { messageOf } from '../base/errors.ts';
import { groupBy, peakOf } from '../base/lists.ts';
import type { Alert } from '../monitor/incident.ts';
import { isClosing } from '../monitor/routes.ts';
import { alertNotice, withoutDetails } from '../report/notices/alert.ts';
import type { NoticeOptions } from '../report/notices/notice.ts';
import { type Destination, RefusedError } from './destination.ts';

export interface Delivery {
  accepted: Set<Alert>;
  /** The last failure, if there was one. */
  failure: string | null;
  /** It failed in a way that the next message would too. */
  isDown: boolean;
}

/** A pager is sent this many tables' alerts at once, and counts as down once as many have failed. */
const PAGER_LANES = 8;

/** The messages as the destination takes them. */
export const messagesFor = ({ isPager }: Destination, messages: readonly Alert[][]): readonly Alert[][] =>
  isPager ? messages.flat().map((alert) => [alert]) : messages;

function urgency(alert: Alert): number {
  if (isClosing(alert)) return 1;
  if (alert.isDamped || alert.reason === 'reminded' || alert.reason === 'identified') return 0;
  return alert.severity === 'critical' ? 3 : 2;
}

/**
 * Each table's first alert, then each one's second, so that no table's backlog uses up a pager's rate limit. Within a
 * round, the tables with new trouble go first.
 */
function pagerRounds(alerts: readonly Alert[]): Alert[][][] {
  const queues = [...groupBy(alerts, ({ table }) => table.name).values()];
  queues.sort((a, b) => peakOf(b.map(urgency)) - peakOf(a.map(urgency)));
  return Array.from({ length: peakOf(queues.map(({ length }) => length)) }, (_, round) =>
    queues.filter(({ length }) => round < length).map((queue) => [queue[round]]),
  );
}

/**
 * Sends messages to one destination, never letting an alert overtake an earlier one of its table. A message that is
 * refused is tried table by table, then without its details. If that fails too, only that table's alerts wait.
 */
export async function deliver(
  destination: Destination,
  messages: readonly Alert[][],
  options: NoticeOptions,
  patienceMs: () => number,
  onAccepted: (alert: Alert) => void = () => {},
): Promise<Delivery> {
  const delivery: Delivery = { accepted: new Set(), failure: null, isDown: false };
  const held = new Set<string>();
  const lanes = destination.isPager ? PAGER_LANES : 1;
  let failures = 0;

  async function attempt(alerts: Alert[]): Promise<'accepted' | 'refused' | 'failed'> {
    if (delivery.isDown || patienceMs() <= 0) return 'failed';
    try {
      await destination.send({ notice: alertNotice(alerts, options), alerts }, patienceMs());
      return 'accepted';
    } catch (error) {
      delivery.failure = messageOf(error);
      if (error instanceof RefusedError) return 'refused';
      delivery.isDown = ++failures >= lanes;
      return 'failed';
    }
  }

  async function send(message: readonly Alert[]): Promise<void> {
    const alerts = message.filter(({ table }) => !held.has(table.name));
    const tables = [...groupBy(alerts, ({ table }) => table.name).values()];
    if (tables.length === 0) return;
    let outcome = await attempt(alerts);
    if (outcome === 'refused' && tables.length === 1)
      outcome = await attempt(alerts.map((one) => withoutDetails(one, options)));
    if (outcome === 'accepted')
      for (const alert of alerts) {
        delivery.accepted.add(alert);
        onAccepted(alert);
      }
    else if (tables.length === 1) held.add(alerts[0].table.name);
    else for (const ofTable of tables) await send(ofTable);
  }

  for (const round of destination.isPager ? pagerRounds(messages.flat()) : [messages])
    await pMap(round, send, { concurrency: lanes });
  return delivery;
}
