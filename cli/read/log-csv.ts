// Log events as the CloudWatch console exports them: CSV, with each line of the log in a cell.
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { CsvError, parse } from 'csv-parse';

/** A log event is at most 1 MB, and CSV doubles its quotes. */
const MAX_ROW_CHARACTERS = 4 * 1024 ** 2;
const HEADER = /^(?:.*([,;\t]))? *"?@?message"? *(?:([,;\t]).*)?$/im;

/** The delimiter, if a header with a message column comes before any JSON. */
export function logCsvDelimiter(opening: string): string | undefined {
  const found = HEADER.exec(
    opening
      .slice(0, 4096)
      .split('{', 1)[0]
      .replace(/[^\r\n]*$/, ''),
  );
  const delimiter = found ? (found[1] ?? found[2] ?? ',') : undefined;
  // Rows that were copied from the screen have tabs too, but their JSON is not quoted, and reads as any log does.
  return delimiter === '\t' && !/\{\s*""/.test(opening) ? undefined : delimiter;
}

/** Returns the line at which the CSV is cut or broken, if it is. */
export async function readLogCsv(
  text: AsyncIterable<string>,
  delimiter: string,
  onCell: (cell: string, line: number) => void,
): Promise<number | undefined> {
  let line = 1;
  const parser = parse({
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
    max_record_size: MAX_ROW_CHARACTERS,
    // Taken as they are parsed, since a stream drops the rows that it still holds when a later one fails.
    on_record: (row: string[], { lines }) => {
      for (const cell of row) onCell(cell, line);
      line = lines + 1;
      return null;
    },
  });
  try {
    await pipeline(text, parser, new Writable({ objectMode: true }));
    return undefined;
  } catch (error) {
    if (error instanceof CsvError) return line;
    throw error;
  }
}
