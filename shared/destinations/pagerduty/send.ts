import { setTimeout as sleep } from 'node:timers/promises';
import { readSecret } from '../../aws/parameters.ts';
import { InputError } from '../../base/errors.ts';
import { MINUTE_MS } from '../../base/time.ts';
import { type Destination, type DestinationKind, RefusedError, secretRights } from '../destination.ts';
import { postJson, secureUrl } from '../http.ts';
import { pagerDutyEvents } from './render.ts';

// PagerDuty takes about 120 for each key. The rest is left for retries and for the stack's own alarms.
export const EVENTS_PER_MINUTE = 110;

const endpoint = (): URL =>
  secureUrl(
    process.env.TABLEWISE_PAGERDUTY_URL || 'https://events.pagerduty.com/v2/enqueue',
    'TABLEWISE_PAGERDUTY_URL',
  );

/** Returns a function that waits for an event's turn, and throws if that would come after the deadline. */
function turnTaker(): (deadlineMs: number) => Promise<void> {
  const turnsMs: number[] = [];
  return async (deadlineMs) => {
    const nowMs = Date.now();
    const turnMs = turnsMs.length < EVENTS_PER_MINUTE ? nowMs : Math.max(nowMs, turnsMs[0] + MINUTE_MS);
    if (turnMs > nowMs && turnMs >= deadlineMs)
      throw new InputError(`PagerDuty is sent ${EVENTS_PER_MINUTE} events a minute at most, so the rest must wait.`);
    if (turnsMs.push(turnMs) > EVENTS_PER_MINUTE) turnsMs.shift();
    if (turnMs > nowMs) await sleep(turnMs - nowMs);
  };
}

/** `readKey` is called once, when the first event is due. */
export function pagerDutyService(readKey: () => Promise<string>): Destination {
  const takeTurn = turnTaker();
  let key: Promise<string> | undefined;
  return {
    isPager: true,
    async send({ notice, alerts }, patienceMs) {
      const deadlineMs = Date.now() + patienceMs;
      for (const event of pagerDutyEvents(notice, alerts[0])) {
        key ??= readKey();
        const body = { routing_key: (await key).trim(), ...event };
        await takeTurn(deadlineMs);
        await postJson('PagerDuty', endpoint(), body, Math.max(1, deadlineMs - Date.now())).catch((error) => {
          throw error instanceof RefusedError ? new RefusedError(`${error.message} Check the routing key.`) : error;
        });
      }
    },
  };
}

export const pagerDuty: DestinationKind = {
  connect: (parameter, clients) => pagerDutyService(() => readSecret(clients, parameter)),
  rights: secretRights,
  isSecret: true,
};
