// The survey reads the tables' tags, and keeps those that routes and overrides look at for the other functions.
import { messageOf } from '../base/errors.ts';
import type { Config, Tags } from '../config/schema.ts';
import { hidingTagNames, ruleTagNames, withTags } from '../config/tagged.ts';
import { LATEST, TAGS } from '../store/collections.ts';
import { get, put, type StateTable } from '../store/state-table.ts';
import type { Discovered } from './discover.ts';
import type { InForce } from './live-config.ts';

/** Tags that were kept for an earlier configuration still serve, unless they lack one that now hides keys. */
export async function storedTags(state: StateTable, config: Config): Promise<Map<string, Tags>> {
  const stored = await get(state, TAGS, LATEST);
  return new Map(hidingTagNames(config).every((name) => stored?.names.includes(name)) ? stored?.tables : []);
}

/** Returns the configuration with those tags applied. A table that could not be read keeps the tags that it had. */
export async function keepTags(state: StateTable, config: Config, found: Discovered, nowMs: number): Promise<Config> {
  const names = ruleTagNames(config);
  if (names.length === 0) return config;
  const earlier = await storedTags(state, config).catch(() => new Map<string, Tags>());
  const tables = [
    ...[...earlier].filter(([table]) => found.failures.some(({ name }) => name === table)),
    ...Array.from(found.tags, ([table, tags]): [string, Tags] => [
      table,
      Object.fromEntries(Object.entries(tags).filter(([name]) => names.includes(name))),
    ]),
  ];
  await put(state, TAGS, LATEST, { names, tables }, nowMs);
  return withTags(config, new Map(tables));
}

/** Applies the stored tags to a configuration. While they cannot be read, the last ones serve. */
export function tagApplier(): (inForce: InForce, state: StateTable) => Promise<InForce> {
  let tags = new Map<string, Tags>();
  return async ({ config, configProblem }, state) => {
    if (ruleTagNames(config).length === 0) return { config, configProblem };
    try {
      tags = await storedTags(state, config);
      return { config: withTags(config, tags), configProblem };
    } catch (error) {
      const problem = `The tables' tags could not be read, so alerts may miss their routes: ${messageOf(error)}`;
      return { config: withTags(config, tags), configProblem: configProblem ?? problem };
    }
  };
}
