import { resolve } from 'node:path';
import { InputError } from '../../shared/base/errors.ts';
import { count, percent, plural } from '../../shared/base/text.ts';
import { absentKeyWarnings } from '../../shared/replay/notes.ts';
import { addDocument, type Recording, TRUNCATED } from '../../shared/replay/recording.ts';
import { startProgress, warn } from '../terminal/output.ts';
import { DamagedGzipError, type InputFile, inputFiles, textOf } from './files.ts';
import { createSplitter, FAULT_TEXT } from './json-documents.ts';

const LISTED_REJECTIONS = 20;
/** A file with this many documents and no record among them is something else. */
const PATIENCE = 1000;

class NotARecordingError extends InputError {}

interface FileReport {
  rejections: string[];
  /** Why the file's end is missing. */
  truncation: string | null;
}

async function readFile(recording: Recording, file: InputFile, onBytes: (bytes: number) => void): Promise<FileReport> {
  const report: FileReport = { rejections: [], truncation: null };
  let [isRecording, documents, lastLine, onLine, firstFault] = [false, 0, 0, 0, ''];
  const notARecording = (): Error =>
    new NotARecordingError(
      `${file.name} is not a recording of DynamoDB stream records: ${firstFault || 'it is empty'}.`,
    );
  const reject = (line: number, position: string, reason: string): void => {
    firstFault ||= `at line ${line}, ${reason}`;
    if (report.rejections.length < LISTED_REJECTIONS)
      report.rejections.push(`${file.name}:${line}${position}: ${reason}`);
    if (!isRecording && ++documents > PATIENCE) throw notARecording();
  };
  const onReject = (reason: string, record: number): void =>
    reject(lastLine, ` (${onLine > 1 ? `document ${onLine}, ` : ''}record ${record})`, reason);
  const splitter = createSplitter(file.name, {
    onDocument: (document, line) => {
      onLine = line === lastLine ? onLine + 1 : 1;
      lastLine = line;
      isRecording = addDocument(recording, document, onReject) || isRecording;
    },
    onFault: ({ kind, line, hasLostDocument }) => {
      if (kind === 'truncated') report.truncation = `${file.name}:${line}: ${FAULT_TEXT[kind]}.`;
      if (!hasLostDocument) return;
      recording.counts.read++;
      recording.counts.rejected++;
      reject(line, '', FAULT_TEXT[kind]);
    },
  });

  try {
    for await (const piece of textOf(file, onBytes)) splitter.push(piece);
    splitter.end();
  } catch (error) {
    if (!(error instanceof DamagedGzipError)) throw error;
    splitter.end();
    report.truncation = error.message;
  }
  if (recording.header) report.truncation ??= `${file.name}: the recording is truncated: its end marker is missing.`;
  // A truncated recording may hold no whole record, and must not pass for some other file.
  if (!isRecording && !report.truncation) throw notARecording();
  return report;
}

/** Reads files, folders and standard input into the recording. `others` may lie in those folders, but have another use. */
export async function readRecordings(
  recording: Recording,
  paths: readonly string[],
  others: readonly string[] = [],
): Promise<void> {
  const files = inputFiles(paths).filter(
    ({ path, isFromFolder }) => !isFromFolder || !others.some((other) => resolve(other) === resolve(path)),
  );
  const totalBytes = files.reduce((total, { sizeBytes }) => total + sizeBytes, 0);
  const progress = startProgress();
  const [rejections, problems, truncations]: string[][] = [[], [], []];
  let [readBytes, recordings] = [0, 0];
  const onBytes = (bytes: number): void => {
    readBytes += bytes;
    progress.show(
      () =>
        `Reading: ${totalBytes ? `${percent(Math.min(1, readBytes / totalBytes))}, ` : ''}${count(recording.counts.read)} records`,
    );
  };
  for (const file of files) {
    const before = { ...recording.counts };
    try {
      const report = await readFile(recording, file, onBytes);
      recordings++;
      rejections.push(...report.rejections.slice(0, LISTED_REJECTIONS - rejections.length));
      if (report.truncation) truncations.push(report.truncation);
    } catch (error) {
      if (!(error instanceof NotARecordingError && file.isFromFolder)) throw error;
      Object.assign(recording.counts, before);
      problems.push(`Skipped: ${error.message}`);
    }
    [recording.header, recording.last] = [null, null];
  }
  progress.end();

  const { counted, rejected } = recording.counts;
  if (recordings === 0) throw new InputError(`No file there is a recording. ${problems[0] ?? ''}`.trim());
  if (counted === 0 && truncations.length > 0) throw new InputError(`${truncations[0]} No record could be read.`);
  if (counted === 0 && rejected > 0)
    throw new InputError(`No record could be used (${count(rejected)} rejected). The first: ${rejections[0]}.`);
  problems.push(...truncations.map((text) => `${text} What came before was read; the rest is unknown.`));
  problems.push(...rejections.map((text) => `Rejected ${text}.`));
  if (rejected > rejections.length) problems.push(`${plural(rejected - rejections.length, 'more record')} rejected.`);
  problems.push(...recording.tables.flatMap(absentKeyWarnings));
  for (const problem of problems) warn(problem);
  recording.notes.unshift(...problems);
  if (truncations.length > 0) recording.gaps.add(TRUNCATED);
  else if (rejected > 0) recording.gaps.add(`${plural(rejected, 'record')} could not be read`);
  if (recordings < files.length) recording.gaps.add(`${plural(files.length - recordings, 'file')} had to be skipped`);
}
