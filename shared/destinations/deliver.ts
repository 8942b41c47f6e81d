import { messageOf } from '../base/errors.ts';
import { groupBy } from '../base/lists.ts';
import type { Alert } from '../monitor/incident.ts';
import { type Destination, RefusedError } from './destination.ts';
import { alertNotice, type NoticeOptions, withoutDetails } from './notices/alert.ts';

export interface Delivery {
  accepted: Set<Alert>;
  /** The last failure, if there was one. */
  failure: string | null;
  /** It failed in a way that the next message would too. */
  isDown: boolean;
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
): Promise<Delivery> {
  const delivery: Delivery = { accepted: new Set(), failure: null, isDown: false };
  const held = new Set<string>();

  async function isAccepted(alerts: Alert[]): Promise<boolean> {
    if (delivery.isDown || patienceMs() <= 0) return false;
    try {
      await destination.send({ notice: alertNotice(alerts, options), alerts }, patienceMs());
      return true;
    } catch (error) {
      delivery.failure = messageOf(error);
      delivery.isDown = !(error instanceof RefusedError);
      return false;
    }
  }

  async function send(message: readonly Alert[]): Promise<void> {
    const alerts = message.filter(({ table }) => !held.has(table.name));
    const tables = [...groupBy(alerts, ({ table }) => table.name).values()];
    if (tables.length === 0) return;
    if ((await isAccepted(alerts)) || (tables.length === 1 && (await isAccepted(alerts.map(withoutDetails))))) {
      for (const alert of alerts) delivery.accepted.add(alert);
    } else if (tables.length === 1) held.add(alerts[0].table.name);
    else for (const ofTable of tables) await send(ofTable);
  }

  for (const message of messages) await send(message);
  return delivery;
}
