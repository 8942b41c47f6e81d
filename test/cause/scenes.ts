// Tables whose traffic changes at a given time, with metrics named as AWS publishes them.
import { inquire } from '../../cli/why/inquire.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { plainText } from '../../shared/report/lines.ts';
import { causeBlocks } from '../../shared/report/why/cause.ts';
import { whyJson } from '../../shared/report/why/json.ts';
import { remedyBlocks } from '../../shared/report/why/remedy.ts';
import { createAccount, directClients } from '../support/account.ts';
import { MINUTE } from '../support/builders.ts';

/** Rates are for a second, each [before, after]. The throttling begins two minutes after `atMs`. */
export function shift(
  { cloudWatch },
  atMs,
  { word, units, calls = {}, items = {}, index = null, reason = 'ProvisionedThroughput', isAfter = (ms) => ms >= atMs },
) {
  const step = (rates) => (ms) => 60 * rates[Number(isAfter(ms))] || null;
  const refused = (ms) => (ms >= atMs + 2 * MINUTE ? 3000 : null);
  cloudWatch.put('orders', index, `Consumed${word}CapacityUnits`, step(units));
  for (const name of ['', reason ?? '']) cloudWatch.put('orders', index, `${word}${name}ThrottleEvents`, refused);
  for (const [metric, all] of [
    ['SuccessfulRequestLatency', calls],
    ['ReturnedItemCount', items],
  ])
    for (const [call, rates] of Object.entries(all)) {
      const [Operation, Verb] = call.split(' ');
      cloudWatch.put('orders', null, metric, step(rates), { Operation, ...(Verb && { Verb }) });
    }
}

export const SCAN = { word: 'Read', units: [200, 500], calls: { GetItem: [400, 400], Scan: [0, 2.3] } };
export const STEADY = { word: 'Write', units: [100, 100], calls: { PutItem: [100, 100] } };

/** An account on the real clock, whose traffic changed twelve minutes ago. */
export function changed(scene, table = { capacity: [500, 500] }, account = createAccount()) {
  const atMs = (Math.floor(Date.now() / MINUTE) - 12) * MINUTE;
  account.nowMs = Date.now();
  account.cloudWatch.lateMinutes = 2;
  account.addTable('orders', table);
  shift(account, atMs, scene);
  return Object.assign(account, { changedAtMs: atMs, changedAt: new Date(atMs).toISOString() });
}

export const inquiryOf = (account, config) => ({
  session: { clients: directClients(account.call), region: 'us-east-1' },
  ...{ name: 'orders', account: null, profile: null, stage: 'prod', config: parseConfig(config) },
  ...{ redact: null, keyNotes: [], failures: new Map() },
});

export async function why(account, config = {}, flags = {}) {
  const inquiry = { ...inquiryOf(account, config), ...flags };
  const report = await inquire(inquiry, undefined, { onCause() {}, onListening() {} });
  const text = plainText([...causeBlocks(report.clues, report.answer), ...remedyBlocks(report)]).join('\n');
  if (process.env.SHOW) process.stdout.write(`${text}\n-----\n`);
  return { ...whyJson(report), text };
}
