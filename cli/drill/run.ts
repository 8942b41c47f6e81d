import type { Clients } from '../../shared/aws/clients.ts';
import { InputError } from '../../shared/base/errors.ts';
import { duration } from '../../shared/base/text.ts';
import { SECOND_MS } from '../../shared/base/time.ts';
import type { Config } from '../../shared/config/schema.ts';
import type { StateTable } from '../../shared/store/state-table.ts';
import type { Check } from '../doctor/check.ts';

export interface Drill {
  clients: Clients<'dynamodb' | 'cloudWatch' | 'lambda'>;
  state: StateTable;
  region: string;
  profile?: string;
  stage: string;
  config: Config;
  table: string;
  /** Aborted by Ctrl-C. The table is deleted all the same. */
  signal: AbortSignal;
  now: () => number;
  sleep: (ms: number) => Promise<void>;
  onStep: (text: string) => void;
}

export interface DrillResult {
  checks: Check[];
  /** From the first throttled write until every destination had accepted the alert. */
  alertDelayMs: number | null;
}

/** Tries once a second or so until `isDone`, and throws `failure` once the time is up. */
export async function waitFor(
  drill: Drill,
  limitMs: number,
  failure: () => string,
  isDone: () => Promise<boolean>,
): Promise<void> {
  for (const deadlineMs = drill.now() + limitMs; ; await drill.sleep(SECOND_MS)) {
    if (drill.signal.aborted) throw new InputError('The drill was interrupted.');
    if (await isDone()) return;
    if (drill.now() > deadlineMs) throw new InputError(`After ${duration(limitMs)}, ${failure()}.`);
  }
}
