import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { buffer, text } from 'node:stream/consumers';

export const CLI = resolve('dist/cli.mjs');

/** A folder that is removed after the file's tests. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'tablewise-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name = '') => join(folder, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(
      path(name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
    return path(name);
  };
  return { path, write };
}

/** `closes` names the pipes that nobody reads, as after `| head`. */
export async function run(command, args, { input = '', env = {}, cwd, onStart, closes = [] } = {}) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, cwd });
  child.stdin.on('error', () => {}).end(input);
  onStart?.(child);
  const read = (name) => (closes.includes(name) ? child[name].destroy() && '' : text(child[name]));
  const [stdout, stderr, [status]] = await Promise.all([read('stdout'), read('stderr'), once(child, 'close')]);
  return { status, stdout, stderr };
}

/** It runs outside the checkout, where a developer's own tablewise.yml cannot reach it. */
export const cli = (args, options) => run(process.execPath, [CLI, ...args], { cwd: tmpdir(), ...options });

/** No file can grow past one block, so a longer write fails midway, as on a full disk. */
export const cliWithSmallDisk = (args, options) =>
  run('sh', ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, CLI, ...args], { cwd: tmpdir(), ...options });

export async function cliJson(args, options) {
  const { status, stdout, stderr } = await cli([...args, '--json'], options);
  if (status !== 0) throw new Error(`exit ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

/** Expects exit 2 with no stack trace, and returns the message. */
export async function refusal(args, options) {
  const { status, stderr } = await cli(args, options);
  expect(stderr).not.toMatch(/^\s+at |internal error/m);
  expect(status).toBe(2);
  return stderr;
}

export const jsonLines = (documents) => `${documents.map((document) => JSON.stringify(document)).join('\n')}\n`;

/** A server on loopback. `answer` gets the request with its body, and the response. */
export async function serve(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request);
    requests.push({
      headers: request.headers,
      method: request.method,
      url: request.url,
      bytes,
      body: bytes.toString(),
    });
    answer(requests.at(-1), response, requests.length);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}
