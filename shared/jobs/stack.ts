import type { Clients } from '../aws/clients.ts';
import type { StackTopics } from '../destinations/configured.ts';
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
