// Counts a DynamoDB client's requests, and logs a summary each minute. It runs in other people's request path.
import { Console } from 'node:console';
import { randomBytes } from 'node:crypto';
import { attach, EACH_ATTEMPT, EACH_CALL, type Handler } from './attach.ts';
import { countCall, countFailure } from './count.ts';
import { type Loose, PARTS_OF } from './parts.ts';
import { emptyTally, linesOf, type Tally } from './tally.ts';

/** A `DynamoDBClient` or a `DynamoDBDocumentClient` of the AWS SDK v3. */
export interface ProbedClient {
  middlewareStack: { add(middleware: never, options: never): void; remove(name: never): unknown };
  config?: { region?: unknown };
}

export interface ProbeOptions {
  /** The name by which reports know this caller. */
  service: string;
  /** The attributes whose values may be logged: the partition keys of your tables and indexes. */
  keys?: readonly string[];
  /** Takes each line, without a line break. The default writes to standard output. */
  write?: (line: string) => unknown;
}

export interface Probe {
  /** Writes all that has been counted since the last line. */
  flush(): void;
  /** For middy. It flushes after an invocation, as often as about 8 KB of log a minute allows. */
  middleware: { after(): void; onError(): void };
}

/** A tally with more rows than this is written early. */
const MAX_ROWS = 1000;
const QUIET_MS_PER_BYTE = 8;

const OPERATION_OF = new Map(Object.keys(PARTS_OF).map((operation) => [`${operation}Command`, operation]));
const TABLE_READS = new Set(['GetItem', 'Query', 'Scan', 'BatchGetItem', 'TransactGetItems']);

const ignore = (): void => {};

/** Nothing that goes wrong in the probe may reach a request. */
function safely(work: () => unknown): void {
  try {
    const result = work() as Promise<unknown> | undefined;
    if (typeof result?.then === 'function') result.then(ignore, ignore);
  } catch {}
}

/** The probes that hold counts. One listener serves them all, so that a probe for each request leaks nothing. */
const unflushed = new Set<() => void>();
let stdout: Console | undefined;

function start(): Console {
  process.once('exit', () => {
    for (const flush of unflushed) flush();
  });
  // Unlike the stream itself, a console survives a closed pipe.
  return new Console(process.stdout);
}

/** Takes out of a reply what only the probe asked for. */
function restore(output: Loose, asked: unknown): void {
  if (asked === 'NONE') delete output.ConsumedCapacity;
  if (asked !== 'TOTAL') return;
  for (const consumed of [output.ConsumedCapacity ?? []].flat())
    for (const name of Object.keys(consumed)) if (name === 'Table' || name.endsWith('Indexes')) delete consumed[name];
}

/** Probing a client again replaces its earlier probe. A document client and the client under it count as one. */
export function probe(client: ProbedClient, options: ProbeOptions): Probe {
  stdout ??= start();
  const { service, keys: named, write = (line) => stdout?.log('%s', line) } = options;
  const keys = [...new Set([named ?? []].flat())];
  let tally: Tally | undefined;
  let timer: NodeJS.Timeout | undefined;
  let region: string | null | undefined;
  let quietUntilMs = 0;

  function flush(): void {
    const full = tally;
    tally = undefined;
    clearTimeout(timer);
    unflushed.delete(flush);
    if (!full?.rows.length) return;
    safely(() => {
      const lines = linesOf(full, { id: randomBytes(8).toString('hex'), service: `${service || 'unnamed'}`, region });
      quietUntilMs = Date.now() + QUIET_MS_PER_BYTE * lines.join().length;
      for (const line of lines) safely(() => write(line));
    });
  }

  /** The clock is read on every call, since a frozen Lambda's timer comes late. */
  function current(): Tally {
    const nowMs = Date.now();
    if (tally && (nowMs >= tally.untilMs || nowMs < tally.fromMs || tally.rows.length >= MAX_ROWS)) flush();
    if (!tally) {
      tally = emptyTally(nowMs);
      timer = setTimeout(flush, tally.untilMs - nowMs);
      timer.unref();
      unflushed.add(flush);
    }
    tally.second = Math.floor((nowMs % 60_000) / 1000);
    return tally;
  }

  /** Not before the first call, when the client looks its Region up anyway. */
  async function findRegion(): Promise<void> {
    region = null;
    const given = client.config?.region;
    region = typeof given === 'function' ? await given() : (given ?? null);
  }

  // Every request runs the next two, on caches that the SDK has just emptied. So they call and allocate little.
  function onCall(operation: string, next: Handler): Handler {
    const isTableRead = TABLE_READS.has(operation);
    return (args) => {
      const asked = args.input?.ReturnConsumedCapacity ?? 'NONE';
      // A request that DynamoDB would refuse stays one.
      if (!args.input || (asked !== 'NONE' && asked !== 'TOTAL' && asked !== 'INDEXES')) return next(args);
      if (region === undefined) safely(findRegion);
      // A spread that then gains a field costs several times as much.
      const input = Object.assign({}, args.input);
      // The SDK takes twice as long to parse the units by index.
      input.ReturnConsumedCapacity = isTableRead && !input.IndexName && asked !== 'INDEXES' ? 'TOTAL' : 'INDEXES';
      const call = { operation, input, keys };
      return next({ ...args, input }).then(
        (result) => {
          try {
            countCall(current(), call, result.output);
          } catch {}
          try {
            restore(result.output, asked);
          } catch {}
          return result;
        },
        (error) => {
          safely(() => countCall(current(), call));
          throw error;
        },
      );
    };
  }

  const onAttempt =
    (commandName: string, next: Handler): Handler =>
    (args) =>
      next(args).then(undefined, (error) => {
        const operation = OPERATION_OF.get(commandName);
        if (operation) safely(() => countFailure(current(), { operation, input: args.input, keys }, error));
        throw error;
      });

  attach(client.middlewareStack, EACH_CALL, (next, { commandName }) => {
    const operation = OPERATION_OF.get(commandName);
    return operation ? onCall(operation, next) : next;
  });
  attach(client.middlewareStack, EACH_ATTEMPT, (next, { commandName }) => onAttempt(commandName, next));

  const flushUnlessQuiet = (): void => {
    if (Date.now() >= quietUntilMs) flush();
  };
  return { flush, middleware: { after: flushUnlessQuiet, onError: flushUnlessQuiet } };
}
