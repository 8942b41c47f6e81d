// Metric exports have millions of short rows, which Papa Parse splits about ten times faster than csv-parse.
import Papa from 'papaparse';
import { InputError } from '../../shared/base/errors.ts';

const MAX_ROW_CHARACTERS = 1 << 20;
/** The rows of a longer text would live long enough to make garbage collection slow. */
const STEP_CHARACTERS = 1 << 15;

/** What people type and CSV forbids: mixed line ends, a space before a quoted cell, and a note such as `"big" sale`. */
const tidied = (text: string, delimiter: string): string =>
  text
    .replace(/\r\n|\r(?!$)/g, '\n')
    .replace(new RegExp(`(^|[${delimiter}]) +"`, 'gm'), '$1"')
    .replace(new RegExp(`(^|[${delimiter}])"([^"\n${delimiter}]*)"(?= *[^\\s"${delimiter}])`, 'gm'), '$1$2');

export const cellsOfLine = (line: string, delimiter: string): string[] =>
  (Papa.parse<string[]>(tidied(line, delimiter), { delimiter }).data[0] ?? []).map((cell) => cell.trim());

/** Gives each row after the first `skippedLines`, which need not be CSV. Its cells are trimmed. */
export async function readCsvRows(
  name: string,
  pieces: AsyncIterable<string>,
  { delimiter, skippedLines }: { delimiter: string; skippedLines: number },
  onRow: (row: string[], line: number) => void,
): Promise<void> {
  let [rest, line] = ['', 0];
  const invalid = (cause: string): InputError => new InputError(`${name}:${line + 1}: it is not valid CSV: ${cause}.`);
  function take(piece: string, isLast: boolean): void {
    rest = tidied(rest + piece, delimiter);
    for (; line < skippedLines && (isLast || rest.includes('\n')); line++) rest = rest.replace(/[^\n]*\n?/, '');
    const parser = new Papa.Parser({ delimiter, newline: '\n' });
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(rest, 0, !isLast);
    data.forEach((row, i) => {
      if (i === errors[0]?.row) throw invalid('a cell opens with a quote, and does not end with one');
      for (let at = 0; at < row.length; at++) row[at] = row[at].trim();
      onRow(row, ++line);
    });
    rest = rest.slice(meta.cursor);
    if (rest.length > MAX_ROW_CHARACTERS)
      throw invalid('the row is longer than 1 MB, or a quote in it is never closed');
  }
  for await (const piece of pieces)
    for (let at = 0; at < piece.length; at += STEP_CHARACTERS) take(piece.slice(at, at + STEP_CHARACTERS), false);
  take('', true);
}
