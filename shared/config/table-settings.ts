import picomatch from 'picomatch';
import { getOrAdd } from '../base/lists.ts';
import { type Config, DEFAULT_THRESHOLDS, type Thresholds } from './schema.ts';

export interface TableSettings {
  thresholds: Thresholds;
  redactKeys: boolean;
  throttleBudget: number;
}

const matchers = new Map<string, (name: string) => boolean>();

export const matchesAny = (patterns: readonly string[], table: string): boolean =>
  patterns.some((pattern) => getOrAdd(matchers, pattern, () => picomatch(pattern, { dot: true }))(table));

/** The defaults, then the file's own values, then each matching override in order. */
export function settingsFor(config: Config, table: string): TableSettings {
  const base: TableSettings = {
    thresholds: { ...DEFAULT_THRESHOLDS, ...config.thresholds },
    redactKeys: config.redactKeys,
    throttleBudget: config.advice.throttleBudget,
  };
  return config.overrides
    .filter(({ tables }) => matchesAny(tables, table))
    .reduce(
      (settings, override) => ({
        thresholds: { ...settings.thresholds, ...override.thresholds },
        redactKeys: override.redactKeys ?? settings.redactKeys,
        throttleBudget: override.throttleBudget ?? settings.throttleBudget,
      }),
      base,
    );
}

export const isNameSelected = ({ tables }: Config, table: string): boolean =>
  matchesAny(tables.include, table) && !matchesAny(tables.exclude, table);

export const areTagsSelected = ({ tables }: Config, tags: Record<string, string>): boolean =>
  Object.entries(tables.tags).every(
    ([name, value]) => Object.hasOwn(tags, name) && (value === '*' || tags[name] === value),
  );
