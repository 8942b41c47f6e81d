// Passes the stack's own alarms on to every destination that takes their severity. It works without the state table and CloudWatch, since
// those may be what is broken.

import { DescribeAlarmsCommand } from '@aws-sdk/client-cloudwatch';
import type { CloudWatchAlarmEvent } from 'aws-lambda';
import { queueLater } from '../aws/queue.ts';
import { messageOf } from '../base/errors.ts';
import { unique } from '../base/lists.ts';
import { awsTimeMs } from '../base/time.ts';
import { configuredDestinations } from '../destinations/configured.ts';
import { GIVE_UP_MS } from '../monitor/outbox.ts';
import { warningReaders } from '../monitor/routes.ts';
import { type AlarmChange, alarmNotice, alarmSeverity } from '../report/notices/monitor.ts';
import { type Job, stackPlaceOf } from './stack.ts';

type RelayJob = Job<'snsIn' | 'ssm' | 'sqs' | 'cloudWatch'>;

/** A change, and the destinations that have yet to accept it. */
export interface Relayed {
  change: AlarmChange;
  to: string[];
}

const PATIENCE_MS = 10_000;
const RETRY_SECONDS = 60;

async function relay(job: RelayJob, { change, to }: Relayed): Promise<void> {
  const { destinations } = configuredDestinations(job.config, job, job.clients);
  const left: string[] = [];
  const send = (name: string): Promise<void> | undefined =>
    destinations[name]
      ?.send({ notice: alarmNotice(change, stackPlaceOf(job)), alerts: [] }, PATIENCE_MS)
      .catch((error) => {
        job.log.warn('An alarm could not be delivered', { alarm: change.name, to: name, reason: messageOf(error) });
        left.push(name);
      });
  // One that has been renamed since the first try is among the named ones.
  const named = Object.keys(job.config.alerts.destinations);
  const owed = unique(to.flatMap((name) => (Object.hasOwn(destinations, name) ? name : named)));
  const readers =
    alarmSeverity(change, stackPlaceOf(job)) === 'warning'
      ? warningReaders(Object.keys(destinations), job.config.alerts.routes)
      : owed;
  await Promise.all(owed.filter((name) => readers.includes(name)).map(send));
  if (left.length > 0 && job.nowMs - change.atMs < GIVE_UP_MS)
    await queueLater(job.clients, job.relayQueueUrl, { change, to: left } satisfies Relayed, RETRY_SECONDS);
}

/** A change that a later one has overtaken is dropped, or an alarm could arrive after its own clearing. */
export async function relayAgain(job: RelayJob, relayed: Relayed): Promise<void> {
  const { name, isFiring } = relayed.change;
  const state = await job.clients.cloudWatch.send(new DescribeAlarmsCommand({ AlarmNames: [name] })).then(
    ({ MetricAlarms }) => MetricAlarms?.[0]?.StateValue,
    () => undefined,
  );
  if (!state || (state === 'ALARM') === isFiring) await relay(job, relayed);
}

export async function relayAlarm(job: RelayJob, { alarmData, time }: CloudWatchAlarmEvent): Promise<void> {
  const { alarmName, state, previousState, configuration } = alarmData;
  // A new alarm goes from no data to OK, which is no news.
  if (state.value !== 'ALARM' && previousState.value !== 'ALARM') return;
  const change = {
    name: alarmName,
    description: configuration.description ?? alarmName,
    isFiring: state.value === 'ALARM',
    atMs: awsTimeMs(time) ?? job.nowMs,
  };
  // CloudWatch has already sent its own email.
  const names = Object.keys(configuredDestinations(job.config, job, job.clients).destinations);
  await relay(job, { change, to: names.filter((name) => name !== 'email') });
}
