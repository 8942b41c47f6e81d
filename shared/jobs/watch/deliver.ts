import { messageOf } from '../../base/errors.ts';
import { DAY_MS } from '../../base/time.ts';
import { configuredDestinations } from '../../destinations/configured.ts';
import { RefusedError } from '../../destinations/destination.ts';
import { alertNotice } from '../../destinations/notices/alert.ts';
import { digestDueMs, digestNotice } from '../../destinations/notices/digest.ts';
import { intoMessages } from '../../monitor/routes.ts';
import { ADVICE, type InventoryEntry, type Pending, type TableWatch, type WatchRun } from '../../store/collections.ts';
import { list } from '../../store/state-table.ts';
import type { Job } from '../stack.ts';

type DeliveryJob = Job<'snsIn' | 'ssm'>;

/** For each destination, so that one that hangs leaves the run time to record what the others accepted. */
const PATIENCE_MS = 15_000;
const GIVE_UP_MS = DAY_MS;

/** Sends what is waiting, to each destination independently and in order. Returns the tables with what is left. */
export async function deliverAlerts(
  job: DeliveryJob,
  watches: readonly TableWatch[],
  inventory: ReadonlyMap<string, InventoryEntry>,
): Promise<{ watches: TableWatch[]; problems: string[] }> {
  const { destinations } = configuredDestinations(job.config, job, job.clients);
  const pending = watches.flatMap(({ outbox }) => outbox);
  const left = new Map<Pending, Set<string>>(
    pending.map((one) => [one, new Set(one.to.filter((name) => Object.hasOwn(destinations, name)))]),
  );
  const options = { isReplay: false, hasStream: (table: string): boolean => !!inventory.get(table)?.info?.stream };
  const problems: string[] = [];
  const deadlineMs = Date.now() + PATIENCE_MS;

  async function deliverTo(name: string): Promise<void> {
    for (const message of intoMessages(
      pending.filter(({ to }) => to.includes(name)),
      job.config.alerts.stormTables,
    )) {
      if (Date.now() >= deadlineMs) return;
      try {
        const alerts = message.map(({ alert }) => alert);
        await destinations[name].send({ notice: alertNotice(alerts, options), alerts }, deadlineMs - Date.now());
        for (const one of message) left.get(one)?.delete(name);
      } catch (error) {
        problems.push(`Alerts could not be delivered to ${name}: ${messageOf(error)}`);
        if (!(error instanceof RefusedError)) return;
      }
    }
  }
  await Promise.all(Object.keys(destinations).map(deliverTo));

  const remaining = (one: Pending): Pending[] => {
    const to = [...(left.get(one) ?? [])];
    if (to.length === 0 || job.nowMs - one.alert.atMs < GIVE_UP_MS) return to.length > 0 ? [{ ...one, to }] : [];
    job.log.warn('Gave up on an alert after a day', { incident: one.alert.incidentId, reason: one.alert.reason, to });
    return [];
  };
  return { watches: watches.map((watch) => ({ ...watch, outbox: watch.outbox.flatMap(remaining) })), problems };
}

/** The weekly digest goes to the built-in destinations only, since a named one may well be a pager. */
export async function deliverDigest(
  job: DeliveryJob,
  { digest, firstAtMs }: Pick<WatchRun, 'digest' | 'firstAtMs'>,
  inventory: ReadonlyMap<string, InventoryEntry>,
): Promise<{ digest: WatchRun['digest']; problems: string[] }> {
  const dueMs = digestDueMs(job.nowMs);
  const { destinations, defaults } = configuredDestinations(job.config, job, job.clients);
  const sentTo = digest?.dueMs === dueMs ? [...digest.sentTo] : [];
  const unsent = defaults.filter((name) => !sentTo.includes(name));
  const problems: string[] = [];
  if (!job.config.alerts.digest || dueMs < firstAtMs || job.nowMs - dueMs > GIVE_UP_MS || unsent.length === 0)
    return { digest, problems };
  const advice = (await list(job.state, ADVICE)).filter(({ name }) => inventory.has(name));
  const notice = digestNotice(
    advice,
    [...inventory.values()].flatMap(({ findings }) => findings),
    inventory.size,
    job.nowMs,
  );
  const send = (name: string): Promise<unknown> =>
    destinations[name].send({ notice, alerts: [] }, PATIENCE_MS / 3).then(
      () => sentTo.push(name),
      (error) => problems.push(`The digest could not be delivered to ${name}: ${messageOf(error)}`),
    );
  await Promise.all(unsent.map(send));
  return { digest: { dueMs, sentTo }, problems };
}
