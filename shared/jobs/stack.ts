import type { Clients } from '../aws/clients.ts';
import type { StackTopics } from '../destinations/configured.ts';
import { DEFAULT_STAGE, type StackPlace, stageOfStateTable } from '../model/stack.ts';
import type { StateTable } from '../store/state-table.ts';
import type { InForce } from './live-config.ts';

/** What deployment settled. */
export interface Deployment extends StackTopics {
  stateTable: string;
  adviceQueueUrl: string;
  relayQueueUrl: string;
  streamFunction: string;
  heatFunction: string;
}

/** Read from the names of its own resources, so that it is known even when nothing can be asked. */
export function stackPlaceOf({ stateTable, topicArn = '' }: Deployment): StackPlace {
  const [region = null, account = null] = topicArn.split(':').slice(3);
  return { stage: stageOfStateTable(stateTable) ?? DEFAULT_STAGE, account, region };
}

/** Log lines hold counts and names, never an item or a key. */
export interface Log {
  info: (message: string, fields: Record<string, unknown>) => void;
  warn: (message: string, fields: Record<string, unknown>) => void;
}

/** All that a job of the deployed stack works with. */
export interface Job<Names extends keyof Clients> extends Deployment, InForce {
  clients: Clients<Names | 'dynamodb'>;
  state: StateTable;
  /** When the invocation began. */
  nowMs: number;
  elapsedMs: () => number;
  /** Unique to this invocation. */
  runId: string;
  log: Log;
}
