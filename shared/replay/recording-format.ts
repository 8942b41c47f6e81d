// A recording is JSON lines: a header, pages of records with their shard, and an end marker.
import * as z from 'zod';
import { InputError, parseWith } from '../base/errors.ts';
import { parseTableDescription } from '../descriptions/table.ts';
import type { TableInfo } from '../model/table.ts';

const FORMAT = 'tablewise-recording';
const VERSION = 1;

export type RecordingMarker =
  { kind: 'header'; table: TableInfo; isRedacted: boolean } | { kind: 'end'; notes: string[] };

export const headerLine = (description: unknown, redacted: boolean): object => ({
  format: FORMAT,
  version: VERSION,
  redacted,
  Table: description,
});
export const pageLine = (shardId: string, records: unknown[]): object => ({ shardId, Records: records });
export const endLine = (notes: string[]): object => ({ format: FORMAT, version: VERSION, end: true, notes });

const markerSchema = z.object({
  version: z.int().positive(),
  redacted: z.boolean().default(false),
  end: z.boolean().default(false),
  notes: z.array(z.string()).default([]),
});

export function parseMarker(document: unknown): RecordingMarker | null {
  if ((document as { format?: unknown } | null)?.format !== FORMAT) return null;
  const { version, redacted, end, notes } = parseWith(markerSchema, document, "The recording's header is damaged");
  if (version > VERSION)
    throw new InputError(
      `This recording has format version ${version}, and this tablewise reads up to ${VERSION}. Upgrade tablewise.`,
    );
  return end
    ? { kind: 'end', notes }
    : { kind: 'header', table: parseTableDescription(document, "The recording's header"), isRedacted: redacted };
}
