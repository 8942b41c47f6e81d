import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { InputError } from '../../shared/base/errors.ts';
import { count, percent, plural } from '../../shared/base/text.ts';
import type { Config } from '../../shared/config/schema.ts';
import { absentKeyWarnings } from '../../shared/replay/notes.ts';
import { emptyRecording, type Recording, type RecordingOptions, TRUNCATED } from '../../shared/replay/recording.ts';
import { localRedactor } from '../redact.ts';
import { startProgress, warn } from '../terminal/output.ts';
import { readDescriptions } from './descriptions.ts';
import { type InputFile, inputFiles } from './files.ts';
import { LISTED_REJECTIONS, NotARecordingError, readRecordingFile } from './recording-file.ts';
import { createPricers } from './shared-lines.ts';

export interface RecordingInput
  extends Pick<RecordingOptions, 'partitionKey' | 'onChange' | 'readsProbeLines' | 'samplesWrites'> {
  /** The files that describe its tables. */
  table?: string[];
  metrics?: string[];
}

const ROOMY_BYTES = 256 * 1024 ** 2;

/** V8 lets its heap grow to four times what is live. Collecting sooner takes time, so it waits until memory matters. */
function heapTightener(): () => void {
  let isTight = false;
  return () => {
    if (isTight || process.memoryUsage.rss() < ROOMY_BYTES) return;
    isTight = true;
    setFlagsFromString('--heap-growing-percent=100');
  };
}

/** Reads files, folders and standard input. Descriptions and metrics may lie in those folders, and are passed over. */
export async function readRecordings(
  paths: readonly string[],
  config: Config,
  input: RecordingInput,
): Promise<Recording> {
  const { table = [], metrics = [], partitionKey, onChange, readsProbeLines, samplesWrites } = input;
  const descriptions = readDescriptions(table);
  const recording = emptyRecording({
    redact: localRedactor(),
    config,
    descriptions,
    partitionKey,
    onChange,
    readsProbeLines,
    samplesWrites,
  });
  const others = new Set([...table, ...metrics].map((path) => resolve(path)));
  const files = inputFiles(paths).filter(({ path, isFromFolder }) => !isFromFolder || !others.has(resolve(path)));
  const totalBytes = files.reduce((total, { sizeBytes }) => total + sizeBytes, 0);
  const progress = startProgress();
  const [rejections, problems, truncations]: string[][] = [[], [], []];
  let [readBytes, recordings, hasLog] = [0, 0, false];
  const tightenHeap = heapTightener();
  const onBytes = (bytes: number): void => {
    tightenHeap();
    readBytes += bytes;
    progress.show(
      () =>
        `Reading: ${totalBytes ? `${percent(Math.min(1, readBytes / totalBytes))}, ` : ''}${count(recording.counts.read)} records`,
    );
  };
  const pricers = createPricers(totalBytes);
  async function readOne(file: InputFile): Promise<void> {
    const [before, linesBefore] = [{ ...recording.counts }, recording.probed.lines];
    try {
      const report = await readRecordingFile(file, { recording, pricers, onBytes });
      recordings++;
      const lines = recording.probed.lines - linesBefore;
      hasLog ||= report.isLog && (lines === 0 || recording.counts.counted - before.counted > lines);
      rejections.push(...report.rejections.slice(0, LISTED_REJECTIONS - rejections.length));
      if (report.truncation) truncations.push(report.truncation);
    } catch (error) {
      if (!(error instanceof NotARecordingError && file.isFromFolder)) throw error;
      Object.assign(recording.counts, before);
      problems.push(`Skipped: ${error.message}`);
    }
    [recording.header, recording.sources] = [null, []];
  }
  try {
    for (const file of files) await readOne(file);
  } finally {
    pricers.stop();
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
  if (hasLog && (recording.tables.length > 0 || recording.probed.lines === 0))
    recording.notes.push(
      'The records were found inside log lines or other messages. If only some events were logged or exported, the rates are too low.',
    );
  if (truncations.length > 0) recording.gaps.add(TRUNCATED);
  else if (rejected > 0) recording.gaps.add(`${plural(rejected, 'record')} could not be read`);
  if (recordings < files.length) recording.gaps.add(`${plural(files.length - recordings, 'file')} had to be skipped`);
  return recording;
}
