import type { Thresholds } from '../config/schema.ts';
import type { TableInfo } from '../model/table.ts';

/** Which minute of which table is being judged. */
export interface HeatContext {
  table: string;
  info: TableInfo | null;
  thresholds: Thresholds;
  minuteMs: number;
  /** False for a redacted recording, whose values keep their equality but not their order. */
  isOrderKept: boolean;
}
