import { parseScaling } from '../../shared/descriptions/scaling.ts';
import { parseTableDescription } from '../../shared/descriptions/table.ts';
import type { ScalingTarget } from '../../shared/model/scaling.ts';
import type { TableInfo } from '../../shared/model/table.ts';
import { inputFiles } from './files.ts';
import { jsonDocuments } from './json-files.ts';

const replies = (paths: readonly string[]): { source: string; reply: unknown }[] =>
  inputFiles(paths).flatMap(({ path }) => jsonDocuments(path).map((reply) => ({ source: path, reply })));

export const readDescriptions = (paths: readonly string[]): TableInfo[] =>
  replies(paths).map(({ source, reply }) => parseTableDescription(reply, source));

/** Null when no file was given, which is not the same as no auto scaling. */
export const readScaling = (paths: readonly string[]): ScalingTarget[] | null =>
  paths.length > 0 ? parseScaling(replies(paths)) : null;
