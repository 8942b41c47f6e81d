// Shares the parsing and pricing of a long recording among worker threads, and counts the results in the file's order.
import { MAX_JSON_VALUES } from '../../shared/base/json.ts';
import { countBatch, termsOf } from '../../shared/replay/count-batch.ts';
import type { Recording, Source } from '../../shared/replay/recording.ts';
import { type Job, type Pool, startPool, threadCount } from '../threads/pool.ts';
import type { Splitter } from './json-documents.ts';
import { type LinesTask, type PricedLines, priceLines } from './price-lines.ts';

/** Starting the threads takes about as long as reading this much. */
const WORTH_THREADS_CHARACTERS = 4 * 1024 ** 2;
const TASK_CHARACTERS = 1 << 16;

export interface Pricers {
  /** The pool, once enough has been read to make it worth starting. */
  after: (characters: number) => Pool<LinesTask, PricedLines> | null;
  stop: () => void;
}

export function createPricers(totalBytes: number): Pricers {
  const threads = threadCount();
  let [pool, read]: [Pool<LinesTask, PricedLines> | null, number] = [null, 0];
  return {
    after(characters) {
      read += characters;
      if (threads > 1 && Math.max(read, totalBytes) > WORTH_THREADS_CHARACTERS)
        pool ??= startPool('price-thread.mjs', priceLines, { threads, backlog: 8 });
      return pool;
    },
    stop: () => pool?.stop(),
  };
}

/** The same text in parts that end with a line, except for the last and for lines that are very long. */
async function* inWholeLines(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let rest = '';
  try {
    for await (const piece of pieces) {
      let from = 0;
      for (let end = piece.indexOf('\n', TASK_CHARACTERS - rest.length); end >= 0; ) {
        yield rest + piece.slice(from, end + 1);
        [rest, from] = ['', end + 1];
        end = piece.indexOf('\n', from + TASK_CHARACTERS);
      }
      rest += piece.slice(from);
      if (rest.length <= MAX_JSON_VALUES) continue;
      yield rest;
      rest = '';
    }
  } catch (error) {
    // What came before a damaged part can still be used.
    yield rest;
    throw error;
  }
  yield rest;
}

interface Part {
  text: string;
  sources: Source[];
  job: Job<PricedLines> | null;
}

/** Has the same effect as pushing all of the text into the splitter. `isPlain` says that the reader is between ordinary lines. */
export async function pushShared(
  pieces: AsyncIterable<string>,
  { splitter, isPlain }: { splitter: Splitter; isPlain: () => boolean },
  recording: Recording,
  pricers: Pricers,
): Promise<void> {
  const queue: Part[] = [];
  async function takeUntil(waiting: number): Promise<void> {
    while (queue.length > waiting || (queue.length > 0 && queue[0].job?.isDone !== false)) {
      const { text, sources, job } = queue.shift() as Part;
      const result = await job?.result;
      if (result && isPlain() && countBatch(recording, sources, result.batch)) splitter.skipLines(result.lines);
      else splitter.push(text);
    }
  }
  const parts = inWholeLines(pieces);
  // A fault in reading waits its turn behind the parts that are under way.
  const next = (): Promise<IteratorResult<string>> =>
    parts.next().catch((error) => takeUntil(0).then(() => Promise.reject(error)));
  try {
    for (let part = await next(); !part.done; part = await next()) {
      const text = part.value;
      const pool = pricers.after(text.length);
      const terms = pool && text.endsWith('\n') && isPlain() ? termsOf(recording) : null;
      queue.push({ text, sources: recording.sources, job: pool && terms && (await pool.start({ text, terms })) });
      await takeUntil(pool?.capacity ?? 0);
    }
    await takeUntil(0);
  } finally {
    await parts.return(undefined);
  }
}
