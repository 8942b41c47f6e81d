// Runs the built bundles as Lambda would: each invocation in a process of its own, with its real SDK clients, against
// an account in memory behind a loopback server.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { MEMORY_MB } from '../../infra/functions.ts';
import { CONFIG_PARAMETER, invocationOf, TOPIC_ARN } from '../support/stack.ts';

const FULL_CORE_MB = 1769;
/** Assumed: a call takes 30 ms, and a function keeps 16 going at once. */
const WAIT_PER_CALL_MS = 30 / 16;

// The function's clock runs on its own CPU time at its share of a core, so the machine's other work does not move it.
// That other work must not trip the SDK's timeouts either.
const INVOKE = `
  import { subscribe } from 'node:diagnostics_channel';
  import { text } from 'node:stream/consumers';
  const { bundle, event, nowMs, slowdown } = JSON.parse(await text(process.stdin));
  let calls = 0;
  subscribe('http.client.request.start', () => calls++);
  const spentMs = ({ user, system } = process.cpuUsage()) => ((user + system) / 1000) * slowdown + calls * ${WAIT_PER_CALL_MS};
  const [later, timeout] = [setTimeout, AbortSignal.timeout];
  globalThis.setTimeout = (run, ms, ...rest) => later(run, ms >= 1000 ? ms * 100 : ms, ...rest);
  AbortSignal.timeout = (ms) => timeout(ms * 100);
  const { handler } = await import(bundle);
  const startMs = spentMs();
  Date.now = () => Math.floor(nowMs + spentMs() - startMs);
  const reply = await handler(event, { awsRequestId: String(process.pid) });
  const result = JSON.stringify({ reply, seconds: spentMs() / 1000, megabytes: process.resourceUsage().maxRSS / 1024 });
  process.stdout.write(result, () => process.exit());`;

const toSdk = (name, value) =>
  name === 'B' ? Buffer.from(value, 'base64') : /^(Start|End)Time$/.test(name) ? new Date(value * 1000) : value;

function toWire(name, value) {
  if (name === 'body') return { B: value.B.toString('base64') };
  return name === 'Timestamps' ? value.map((time) => time / 1000) : value;
}

export async function hostFunctions(account) {
  const host = { invocations: [] };

  async function answer({ url, headers }, body) {
    if (url.includes('/invocations')) {
      const { Payload, FunctionError } = await invocationOf(host.invoke('heat', JSON.parse(body)));
      if (FunctionError) throw new Error(Payload.toString());
      return Payload;
    }
    if (url.includes('event-source-mappings')) return JSON.stringify(account.call('ListEventSourceMappings', {}));
    if (headers['x-amz-target'])
      return JSON.stringify(account.call(headers['x-amz-target'].split('.')[1], JSON.parse(body, toSdk)), toWire);
    account.call('Publish', Object.fromEntries(new URLSearchParams(body)));
    return '<PublishResponse><PublishResult/></PublishResponse>';
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    const body = await text(request);
    await answer(request, body).then(
      (reply) => response.end(reply),
      ({ name, message }) => response.writeHead(400).end(JSON.stringify({ __type: name, message })),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = {
    ...process.env,
    AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}`,
    STATE_TABLE: 'state',
    STREAM_FUNCTION: 'stream',
    HEAT_FUNCTION: 'heat',
    CONFIG_PARAMETER,
    TOPIC_ARN,
  };

  host.invoke = (name, event = {}) =>
    new Promise((resolve, reject) => {
      // Lambda gives the heap nine tenths of the memory.
      const args = [`--max-old-space-size=${Math.floor(0.9 * MEMORY_MB[name])}`, '--input-type=module', '-e', INVOKE];
      const child = execFile(process.execPath, args, { env, maxBuffer: 2 ** 26 }, (error, stdout) => {
        if (error) return reject(error);
        const { reply, ...used } = JSON.parse(stdout);
        host.invocations.push({ name, nowMs: account.nowMs, ...used });
        return resolve(reply);
      });
      const bundle = pathToFileURL(`.build/functions/${name}.mjs`).href;
      child.stdin.end(
        JSON.stringify({ bundle, event, nowMs: account.nowMs, slowdown: Math.max(1, FULL_CORE_MB / MEMORY_MB[name]) }),
      );
    });
  host.close = () => server.close().closeAllConnections();
  return host;
}
