import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { check, median, runNode, show } from './measure.ts';

// In a process of its own, so that its CPU is not counted. Like DynamoDB, it reports only the capacity that it is asked for.
const SERVER = `
const Item = { pk: { S: 'user#1' }, name: { S: 'Ada' }, visits: { N: '12' }, tags: { SS: ['a', 'b'] } };
const TOTAL = { TableName: 'orders', CapacityUnits: 0.5 };
const capacities = [undefined, TOTAL, { ...TOTAL, Table: { CapacityUnits: 0.5 } }];
const page = { Items: Array(25).fill(Item), Count: 25, ScannedCount: 25 };
const [item, items] = [{ Item }, page].map((reply) => capacities.map((ConsumedCapacity) => JSON.stringify({ ...reply, ConsumedCapacity })));
const server = require('node:http').createServer((request, response) => {
  let body = '';
  request.on('data', (part) => (body += part)).on('end', () => response.end((body.includes('KeyCondition') ? items : item)[body.includes('INDEXES') ? 2 : +body.includes('TOTAL')]));
}).listen(0, '127.0.0.1', () => console.log(server.address().port));`;

// Short turns in one process, so that a machine whose speed drifts slows both alike.
const CPU = `
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { probe } from 'tablewise/probe';
const clients = [0, 1].map(() => new DynamoDB({ endpoint: process.env.ENDPOINT }));
let units = 0;
const { flush } = probe(clients[1], { service: 'bench', keys: ['pk'], write: (line) => (units += JSON.parse(line).requests[0].units) });
let key = 0;
const call = {
  GetItem: (client, pk) => client.getItem({ TableName: 'orders', Key: { pk } }),
  Query: (client, pk) => client.query({ TableName: 'orders', KeyConditionExpression: 'pk = :pk', ExpressionAttributeValues: { ':pk': pk } }),
}[process.env.CALL];
async function turn(client) {
  const before = process.cpuUsage();
  for (let i = 0; i < 50; i++) await call(client, { S: 'user#' + key++ });
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 50;
}
const turns = [];
for (let i = 0; i < 300; i++) {
  const pair = [];
  for (const which of i % 2 ? [0, 1] : [1, 0]) pair[which] = await turn(clients[which]);
  turns.push(pair);
}
flush();
console.log(JSON.stringify({ turns: turns.slice(100), missedUnits: 300 * 50 * 0.5 - units }));`;

// The middleware alone, on a clock that fits all the calls into one minute.
const MEMORY = `
import { probe } from 'tablewise/probe';
let [nowMs, bytes, most] = [0, 0, 0];
Date.now = () => nowMs;
const heap = () => (gc(), process.memoryUsage().heapUsed);
const added = [];
const before = heap();
const { flush } = probe({ middlewareStack: { add: (one) => added.push(one), remove() {} } }, { service: 'bench', keys: ['pk'], write: (line) => (bytes += Buffer.byteLength(line) + 1) });
const reply = async ({ input: { TableName } }) => ({ output: { ConsumedCapacity: { TableName, CapacityUnits: 0.5 } } });
const send = added[0](reply, { commandName: 'GetItemCommand' });
const get = (i, name) => send({ input: { TableName: 'table-' + (i % 5), Key: { pk: { S: name.padEnd(60, '-') } } } });
for (let i = 0; i < 1e6; i++) {
  nowMs = Math.floor(i * 0.06);
  await get(i, 'user#' + i);
  if (i % 4 === 0) await get(i, 'regular#' + (i % 1000));
  if (i % 100_000 === 99_999) most = Math.max(most, heap() - before);
}
flush();
console.log(JSON.stringify({ most, bytes }));`;

const measured = (script, env) => JSON.parse(runNode(['--expose-gc', '--input-type=module', '-e', script], env).stdout);

export async function benchProbe() {
  const server = spawn(process.execPath, ['-e', SERVER]);
  try {
    const [port] = await once(server.stdout, 'data');
    for (const [CALL, what] of Object.entries({ GetItem: 'one small item', Query: '25 small items' })) {
      const { turns, missedUnits } = measured(CPU, { CALL, ENDPOINT: `http://127.0.0.1:${Number(port)}` });
      show(`CPU of a bare ${CALL} of ${what}`, `${median(turns.map(([bare]) => bare)).toFixed(0)} µs`);
      check('more CPU a call', 100 * (median(turns.map(([bare, probed]) => probed / bare)) - 1), 'at most', 5, '%');
      const [bare, probed] = [0, 1].map((which) => turns.reduce((total, pair) => total + pair[which], 0));
      show('the same over all turns, with their pauses', `${(100 * (probed / bare - 1)).toFixed(1)}%`);
      check('units that the probe missed', missedUnits, 'at most', 0);
    }
  } finally {
    server.kill();
  }
  const { most, bytes } = measured(MEMORY);
  check('memory, over a million distinct keys', most / 1e6, 'at most', 2, ' MB');
  check('log of that minute', bytes / 1000, 'at most', 10, ' KB');
  const source = readFileSync('dist/probe.mjs', 'utf8');
  show('size of the module', `${(source.length / 1000).toFixed(0)} KB`);
  check("imports other than Node's own", source.match(/(from |import\()"(?!node:)/g)?.length ?? 0, 'at most', 0);
}
