import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { probe } from '../../probe/index.ts';
import { addKey, emptyTally, linesOf, rowOf } from '../../probe/tally.ts';

/** A real, probed client whose requests `answer` gets instead of a socket. A reply with a `__type` is an error. */
export function probedClient(answer, { config, prepare, ...options } = {}) {
  const [lines, sent] = [[], []];
  const client = new DynamoDB({
    ...config,
    requestHandler: {
      async handle({ body }) {
        sent.push(JSON.parse(typeof body === 'string' ? body : new TextDecoder().decode(body)));
        const reply = answer(sent.at(-1), sent.length);
        const headers = { 'content-type': 'application/x-amz-json-1.0' };
        return {
          response: { statusCode: reply.__type ? 400 : 200, headers, body: Buffer.from(JSON.stringify(reply)) },
        };
      },
      destroy() {},
    },
  });
  prepare?.(client);
  const probed = probe(client, { service: 'shop', keys: ['pk'], write: (line) => lines.push(line), ...options });
  const flushed = () => {
    probed.flush();
    return JSON.parse(lines.at(-1));
  };
  return { client, probed, lines, sent, flushed };
}

/** One process's lines for a minute. `readsAt` gives each second's reads of `orders`, as a key and its units. */
export function minuteOfReads(
  id,
  service,
  minuteMs,
  readsAt,
  { attribute = 'pk', role = 'partition', ...target } = {},
) {
  const tally = emptyTally(minuteMs);
  const on = { table: 'orders', access: 'read', ...target };
  const row = rowOf(tally, on, 'GetItem');
  for (tally.second = 0; tally.second < 60; tally.second++)
    for (const [value, units] of readsAt(tally.second)) {
      row.calls++;
      row.units += units;
      addKey(tally, on, attribute, role, value, units);
    }
  return linesOf(tally, { id, service, region: 'us-east-1' });
}
