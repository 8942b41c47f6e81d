import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { DecodeStream, decodeBuffer } from 'encoding-sniffer';
import { InputError, messageOf } from '../../shared/base/errors.ts';
import { count } from '../../shared/base/text.ts';

/** UTF-8, unless a byte order mark says otherwise. */
const ENCODING = { transportLayerEncodingLabel: 'utf-8' };
const MAX_SMALL_FILE_BYTES = 16 * 1024 ** 2;
/** Each read is a round trip to another thread. At 64 KB, those add about 7% to a replay. */
const READ_BYTES = 1024 ** 2;

export interface InputFile {
  /** `-` is standard input. */
  path: string;
  name: string;
  /** Zero for standard input. */
  sizeBytes: number;
  /** Found in a folder, where other kinds of file can be expected too. */
  isFromFolder: boolean;
}

const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'no such file or folder',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder, and a file is needed',
  ENOTDIR: 'part of the path is not a folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file would be larger than this system allows',
  EROFS: 'the disk is read-only',
};

export const fileError = (path: string, error: unknown): InputError =>
  new InputError(`${path}: ${FILE_FAULTS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}.`);

export function withFile<T>(path: string, use: () => T): T {
  try {
    return use();
  } catch (error) {
    throw error instanceof InputError ? error : fileError(path, error);
  }
}

export function refuseToOverwrite(path: string, force: boolean | undefined): void {
  if (!force && existsSync(path))
    throw new InputError(`${path} exists. Choose another name with --out, or replace it with --force.`);
}

function filesUnder(path: string, isFromFolder: boolean): InputFile[] {
  const stats = withFile(path, () => statSync(path));
  if (!stats.isDirectory()) return [{ path, name: path, sizeBytes: stats.size, isFromFolder }];
  const names = withFile(path, () => readdirSync(path)).filter((name) => !name.startsWith('.'));
  return names.sort().flatMap((name) => filesUnder(join(path, name), true));
}

/** Expands folders, at any depth, leaving out hidden files. */
export const inputFiles = (paths: readonly string[]): InputFile[] =>
  paths.flatMap((path) => {
    if (path === '-') return [{ path, name: 'standard input', sizeBytes: 0, isFromFolder: false }];
    const files = filesUnder(path, false);
    if (files.length === 0) throw new InputError(`${path}: the folder has no files.`);
    return files;
  });

/** Thrown after all that could be decompressed has been delivered. */
export class DamagedGzipError extends InputError {}

/** A file's text, piece by piece. Gzip is known by its content, since Firehose objects have no extension. */
export async function* textOf(file: InputFile, onBytes: (bytes: number) => void = () => {}): AsyncGenerator<string> {
  const source = file.path === '-' ? process.stdin : createReadStream(file.path, { highWaterMark: READ_BYTES });
  const pieces: AsyncIterator<Buffer> = source[Symbol.asyncIterator]();
  const next = (): Promise<IteratorResult<Buffer>> =>
    pieces.next().catch((error) => Promise.reject(fileError(file.name, error)));
  const first = await next();
  async function* all(): AsyncGenerator<Buffer> {
    for (let piece = first; !piece.done; piece = await next()) {
      onBytes(piece.value.length);
      yield piece.value;
    }
  }
  const text = new DecodeStream(ENCODING);
  const bytes = Readable.from(all(), { objectMode: false }).on('error', (error) => text.destroy(error));
  let damage: NodeJS.ErrnoException | undefined;
  if (first.value?.[0] === 0x1f && first.value[1] === 0x8b) {
    const gunzip = createGunzip({ chunkSize: 1 << 16 }).on('error', (error) => {
      damage = error;
      gunzip.unpipe(text);
      text.end(gunzip.read() ?? undefined);
    });
    bytes.pipe(gunzip).pipe(text);
  } else bytes.pipe(text);
  try {
    yield* text;
  } finally {
    source.destroy();
  }
  if (damage)
    throw new DamagedGzipError(
      `${file.name}: the gzip data is ${damage.code === 'Z_BUF_ERROR' ? 'truncated' : `damaged (${damage.message})`}.`,
    );
}

const OPENING_CHARACTERS = 1 << 16;

/** The start of a text, by which its format is known, and then all of it. */
export async function withOpening(
  pieces: AsyncGenerator<string>,
): Promise<{ opening: string; text: AsyncGenerator<string> }> {
  let opening = '';
  let failure: unknown;
  try {
    while (opening.length < OPENING_CHARACTERS) {
      const piece = await pieces.next();
      if (piece.done) break;
      opening += piece.value;
    }
  } catch (error) {
    // It waits its turn, so that what came before it can still be used.
    failure = error;
  }
  async function* text(): AsyncGenerator<string> {
    try {
      yield opening;
      if (failure) throw failure;
      yield* pieces;
    } finally {
      await pieces.return(undefined);
    }
  }
  return { opening, text: text() };
}

/** The whole text of a description, configuration or other small file. */
export function smallText(path: string): string {
  return withFile(path, () => {
    if (path !== '-' && statSync(path).size > MAX_SMALL_FILE_BYTES) {
      throw new InputError(
        `${path}: it is larger than ${count(MAX_SMALL_FILE_BYTES / 1024 ** 2)} MB, the limit for this kind of file.`,
      );
    }
    return decodeBuffer(readFileSync(path === '-' ? 0 : path), ENCODING);
  });
}
