// Asks the heat function about each streamed table, without waiting for the answers.
import pMap from 'p-map';
import { callFunction } from '../../aws/functions.ts';
import { messageOf } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import { type HeatReply, type HeatRequest, hotShardsOf } from '../../monitor/stream-heat.ts';
import { DEADLINES_MS, type Run, type Table, type WatchJob } from './run.ts';

const CALLS_AT_ONCE = 50;

export interface HeatCalls {
  /** Fills as the replies come. */
  replies: Map<Table, HeatReply>;
  /** Never rejects. */
  done: Promise<void>;
}

export function askForHeat(job: WatchJob, run: Run, tables: readonly Table[]): HeatCalls {
  const replies = new Map<Table, HeatReply>();
  const failures: string[] = [];
  const requests = tables.flatMap((table): [Table, HeatRequest][] => {
    const { name, heat, incident, streaks } = table.watch;
    const { streamArn } = table;
    if (!heat || !streamArn) return [];
    const hotShards = hotShardsOf(incident?.active ?? [], job.nowMs);
    return [
      [
        table,
        {
          table: name,
          streamArn,
          info: table.entry.info,
          cursor: heat.cursor,
          hotShards,
          followed: Object.keys(streaks),
        },
      ],
    ];
  });

  async function ask([table, request]: [Table, HeatRequest]): Promise<void> {
    try {
      if (job.elapsedMs() > DEADLINES_MS.askingHeat) throw new Error('the run had no time left');
      const reply = await callFunction<HeatReply>(job.clients, job.heatFunction, request);
      replies.set(table, reply);
      if (reply.failure) throw new Error(reply.failure);
    } catch (error) {
      failures.push(`${request.table} (${messageOf(error)})`);
    }
  }

  const longestWaitingFirst = requests.sort(([, a], [, b]) => a.cursor.untilMs - b.cursor.untilMs);
  const done = pMap(longestWaitingFirst, ask, { concurrency: CALLS_AT_ONCE }).then(() => {
    if (failures.length > 0)
      run.problems.push(
        `The summaries of ${plural(failures.length, 'stream')} could not be read, among them ${failures[0]}.`,
      );
  });
  return { replies, done };
}
