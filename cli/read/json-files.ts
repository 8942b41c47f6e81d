// JSON files in which any fault makes the whole unusable: descriptions, metrics and saved scans.
import { InputError } from '../../shared/base/errors.ts';
import { hasMoreValues, MAX_JSON_VALUES } from '../../shared/base/json.ts';
import { count } from '../../shared/base/text.ts';
import { smallText } from './files.ts';
import { createSplitter, type DocumentSink, FAULT_TEXT } from './json-documents.ts';

const MAX_SMALL_FILE_VALUES = 500_000;
/** 63 days of a table with 20 GSIs have about 4 million. */
const MAX_SCAN_POINTS = 5_000_000;
const SAVED_SCAN = /^\{\s*"format":\s*"tablewise-scan"/;

/** A saved scan may also hold its points, which are three values each. */
function withRoomForPoints(json: string): number {
  const point = /\[\s*\d+,/g;
  let points = 0;
  if (json.length > MAX_JSON_VALUES && SAVED_SCAN.test(json))
    while (points < MAX_SCAN_POINTS && point.test(json)) points++;
  return MAX_JSON_VALUES + 3 * points;
}

export const strictSink = (name: string, onDocument: DocumentSink['onDocument']): DocumentSink => ({
  onDocument,
  maxValuesOf: withRoomForPoints,
  onFault: ({ kind, line }) => {
    const hint = kind === 'not-json' ? ' The AWS CLI writes JSON with --output json.' : '';
    throw new InputError(`${name}:${line}: ${FAULT_TEXT[kind]}.${hint}`);
  },
});

/** Every object in a small file. Several AWS CLI outputs appended to one file are several objects. */
export function jsonDocuments(path: string): unknown[] {
  const documents: unknown[] = [];
  const splitter = createSplitter(
    path,
    strictSink(path, (document) => documents.push(document)),
  );
  const text = smallText(path);
  if (hasMoreValues(text, MAX_SMALL_FILE_VALUES))
    throw new InputError(
      `${path}: it has more than ${count(MAX_SMALL_FILE_VALUES)} JSON values, the limit for this kind of file.`,
    );
  splitter.push(text);
  splitter.end();
  if (documents.length === 0) throw new InputError(`${path}: the file is empty.`);
  return documents;
}
