// Finds the events among whatever else a file holds. People have them inside logs, and logs inside other JSON.

import { holdsRecords } from '../../shared/replay/envelopes.ts';
import { isProbeLine } from '../../shared/requests/line.ts';
import { createSplitter, type DocumentSink, FAULT_TEXT, type JsonFault, MAX_DEPTH } from './json-documents.ts';
import {
  foreignDocument,
  foreignText,
  isPlatformEntry,
  isPlatformLine,
  isProbePart,
  mentionsProbe,
  mentionsRecord,
} from './log-lines.ts';

/** What stands before the next record of a list whose beginning is lost. */
const END_OF_RECORD = /\}\s*,\s*$/;

const EMPTY_PAGE = 'the search of the logs found nothing. Check its log group, filter and times';

export interface Finds {
  /** A record, a list of them, or a marker of a recording. */
  onEvent: (document: object, line: number) => void;
  /** Without it, the probe's lines are like any others in a log. */
  onProbeLine?: (document: object, line: number) => void;
  /** A record that cannot be read. */
  onLost: (reason: string, line: number) => void;
  /** Something with no record in it: to be expected in a log, and a fault in any other file. */
  onOther: (reason: string, line: number) => void;
  /** A reply of `filter-log-events`, which says whether more follow. */
  onLogPage: (isLast: boolean) => void;
  onCut: (line: number) => void;
}

export interface RecordFinder {
  sink: DocumentSink;
  /** Searches one line of a log that some other format has delivered. */
  searchMessage: (message: string, line: number) => void;
  /** The file has shown itself to be a log. */
  isLog: boolean;
  /** It is no log, and the next document does not follow other text. */
  isAtRest: () => boolean;
}

export function createRecordFinder(name: string, finds: Finds): RecordFinder {
  /** Counts the events and lost records, so that a search can tell whether it met any. */
  let met = 0;
  /** A broken line falls into many pieces, and is one fault. */
  let lostLine = 0;
  let isAfterPrefix = false;

  function lose(reason: string, line: number): void {
    met++;
    finds.onLost(reason, line);
    lostLine = line;
  }

  const hasProbeText = (text: string): boolean => !!finds.onProbeLine && mentionsProbe(text);

  function loseProbeLine(line: number): void {
    finder.isLog = true;
    if (line === lostLine) met++;
    else lose('the probe line is broken or cut short', line);
  }

  function searchFault({ kind, text, isPrefix }: JsonFault, line: number): void {
    if (kind === 'not-json' && line === lostLine) return;
    if (isPlatformLine(text)) finder.isLog = true;
    const isPart = mentionsRecord(text) || (isPrefix && END_OF_RECORD.test(text));
    const reason = foreignText(text) ?? (isPart ? FAULT_TEXT[kind] : undefined);
    if (reason) lose(reason, line);
    else if (hasProbeText(text)) loseProbeLine(line);
  }

  function searchMessage(message: string, line: number, depth = 0): void {
    if (isPlatformLine(message)) finder.isLog = true;
    if (!mentionsRecord(message) && !foreignText(message) && !hasProbeText(message)) return;
    lostLine = 0;
    const splitter = createSplitter(`${name}:${line}, in its message`, {
      readsLogs: true,
      onDocument: (document) => search(document, line, depth + 1),
      onFault: (fault) => (fault.hasLostDocument ? searchFault(fault, line) : lose(FAULT_TEXT.malformed, line)),
    });
    splitter.push(message);
    splitter.end();
  }

  function search(value: unknown, line: number, depth: number): void {
    if (typeof value === 'string') searchMessage(value, line, depth);
    if (typeof value !== 'object' || value === null) return;
    if (depth >= MAX_DEPTH) {
      if (line !== lostLine) lose(FAULT_TEXT['too-deep'], line);
      return;
    }
    const isWholeLine = depth === 0 && !isAfterPrefix;
    const foreign = foreignDocument(value, isWholeLine) ?? foreignDocument(firstRecordOf(value), false);
    if (foreign) lose(foreign, line);
    else if (finds.onProbeLine && isProbeLine(value)) {
      met++;
      finder.isLog = true;
      finds.onProbeLine(value, line);
    } else if (finds.onProbeLine && isProbePart(value as Record<string, unknown>)) loseProbeLine(line);
    else if (holdsRecords(value)) {
      met++;
      if (!isWholeLine && line !== lostLine) finder.isLog = true;
      finds.onEvent(value, line);
    } else for (const inner of Array.isArray(value) ? value : Object.values(value)) search(inner, line, depth + 1);
  }

  function other(reason: string, line: number, metBefore: number): void {
    if (met === metBefore && line !== lostLine) finds.onOther(reason, line);
  }

  const sink: DocumentSink = {
    readsLogs: true,
    onDocument(document, line) {
      const before = met;
      search(document, line, 0);
      isAfterPrefix = false;
      const { events, nextToken, NextToken } = document as Record<string, unknown>;
      if (Array.isArray(events)) finds.onLogPage(!(nextToken ?? NextToken));
      if (met > before) return;
      if (isPlatformEntry(document as object)) finder.isLog = true;
      const isEmptyPage = Array.isArray(events) && events.length === 0;
      other(isEmptyPage ? EMPTY_PAGE : 'it has no "dynamodb" object', line, before);
    },
    onFault(fault) {
      const { kind, line, hasLostDocument } = fault;
      const before = met;
      if (kind === 'truncated') finds.onCut(line);
      if (!hasLostDocument) return;
      searchFault(fault, line);
      other(FAULT_TEXT[kind], line, before);
      isAfterPrefix = fault.isPrefix ?? false;
    },
  };
  const finder: RecordFinder = { sink, searchMessage, isLog: false, isAtRest: () => !finder.isLog && !isAfterPrefix };
  return finder;
}

const firstRecordOf = (value: { Records?: unknown }): object =>
  (Array.isArray(value.Records) && value.Records[0]) || {};
