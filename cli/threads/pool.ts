// Threads that each run the same pure function.
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { parentPort, Worker } from 'node:worker_threads';
import { InputError } from '../../shared/base/errors.ts';

/** With more, the one thread that reads and counts cannot keep up, and each takes about 60 MB. */
const MAX_THREADS = 3;

/** The main thread is one of them. */
export function threadCount(): number {
  const stated = process.env.TABLEWISE_THREADS;
  if (!stated) return Math.min(MAX_THREADS, availableParallelism());
  if (/^[1-9]\d?$/.test(stated.trim())) return Number(stated);
  throw new InputError(`TABLEWISE_THREADS is "${stated}", and has to be a whole number from 1 to 99.`);
}

export interface Job<Result> {
  isDone: boolean;
  /** Null if the task failed. The caller then does the work in its own way, and so meets any error where it belongs. */
  result: Promise<Result | null>;
}

export interface Pool<Task, Result> {
  /** Hands the task to a worker, or does it on this thread if they all have enough to do. */
  start: (task: Task) => Promise<Job<Result>>;
  /** How many results are worth waiting for at a time. */
  capacity: number;
  stop: () => void;
}

function attempt<Task, Result>(work: (task: Task) => Result, task: Task): Result | null {
  try {
    return work(task);
  } catch {
    return null;
  }
}

export interface PoolSize {
  threads: number;
  /** How many tasks a worker is given ahead, so that it does not run dry while the main thread does one. */
  backlog: number;
}

/** `script` is built beside the command's bundle, and calls `serveTasks` with the same `work`. */
export function startPool<Task, Result>(
  script: string,
  work: (task: Task) => Result,
  { threads, backlog }: PoolSize,
): Pool<Task, Result> {
  let workers = Array.from({ length: threads - 1 }, () => {
    const waiting: ((result: Result | null) => void)[] = [];
    const worker = new Worker(new URL(script, import.meta.url));
    worker.on('message', (result) => waiting.shift()?.(result));
    // A worker that fails also exits, and the other threads do its share.
    worker.on('error', () => {});
    worker.on('exit', () => {
      workers = workers.filter((other) => other.worker !== worker);
      for (const resolve of waiting) resolve(null);
    });
    return { worker, waiting };
  });
  async function start(task: Task): Promise<Job<Result>> {
    // Lets in the workers' answers.
    await setImmediate();
    const free = workers.find(({ waiting }) => waiting.length < backlog);
    if (!free) return { isDone: true, result: Promise.resolve(attempt(work, task)) };
    free.worker.postMessage(task);
    const answer = new Promise<Result | null>((resolve) => free.waiting.push(resolve));
    const job: Job<Result> = { isDone: false, result: answer.finally(() => Object.assign(job, { isDone: true })) };
    return job;
  }
  const stop = (): void => {
    for (const { worker } of workers) void worker.terminate();
  };
  return { start, capacity: 2 * backlog * threads, stop };
}

/** The worker's side. */
export function serveTasks<Task, Result>(work: (task: Task) => Result): void {
  parentPort?.on('message', (task: Task) => parentPort?.postMessage(attempt(work, task)));
}
