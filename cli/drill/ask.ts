// The drill as a command: it says what it will do and cost, asks, and survives Ctrl-C for long enough to clean up.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../shared/base/errors.ts';
import { usd } from '../../shared/base/text.ts';
import type { Config } from '../../shared/config/schema.ts';
import { isNameSelected } from '../../shared/config/table-settings.ts';
import { isWatchRunning } from '../../shared/monitor/fleet.ts';
import { LATEST, WATCH_RUN } from '../../shared/store/collections.ts';
import { get } from '../../shared/store/state-table.ts';
import { requireStack } from '../aws/deployed.ts';
import type { Session } from '../aws/session.ts';
import type { StackFlags } from '../options.ts';
import { warn } from '../terminal/output.ts';
import { runDrill } from './drill.ts';
import type { DrillResult } from './run.ts';
import { DRILL_PREFIX, newScratchName, SCRATCH_CAPACITY, scratchCostUsd } from './scratch-table.ts';

// Ten metrics every ten seconds for 20 minutes, and the stack's own questions about one more table.
const METRICS_USD = 0.03;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

function terms(table: string, region: string): string[] {
  const tableUsd = scratchCostUsd(region);
  return [
    `The drill makes the table ${table} in ${region}, with ${SCRATCH_CAPACITY}. It writes to it until the GSI throttles, waits for the stack's alert, and deletes it. No other table is touched.`,
    'The alert is a real one, so whoever is on call for a new table will be paged.',
    `It takes about 10 minutes, and costs ${tableUsd === null ? 'two hours of that capacity at most' : `an estimated ${usd(tableUsd + METRICS_USD)} at most`}.`,
  ];
}

async function isAgreed(): Promise<boolean> {
  process.stderr.write('Go ahead? [y/N] ');
  const lines = createInterface({ input: process.stdin });
  const { value = '' } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!process.stdin.isTTY) process.stderr.write('\n');
  return /^y(es)?$/i.test(value.trim());
}

/** Throws, having made nothing, if the drill could not succeed or is not wanted. */
export async function askAndDrill(
  session: Session,
  config: Config,
  { stage, profile, yes }: StackFlags & { yes?: boolean },
): Promise<DrillResult> {
  const { state } = await requireStack(session, stage);
  if (!isWatchRunning(await get(state, WATCH_RUN, LATEST), Date.now()))
    throw new InputError('The watch is not running, so no alert could come. Nothing was made.');
  const table = newScratchName();
  if (!isNameSelected(config, table))
    throw new InputError(
      `The configuration would not watch the drill's table. Let "tables" include "${DRILL_PREFIX}*", and deploy.`,
    );
  for (const text of terms(table, session.region)) warn(text);
  if (!yes && !(await isAgreed()))
    throw new InputError('The drill was not agreed to, and nothing was made. Answer y, or pass --yes.');

  const stopping = new AbortController();
  const stop = (): void => {
    warn(`Stopping once ${table} is deleted.`);
    stopping.abort();
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  try {
    return await runDrill({
      ...session,
      profile,
      state,
      stage,
      config,
      table,
      signal: stopping.signal,
      now: Date.now,
      sleep,
      onStep: warn,
    });
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}
