import { existsSync } from 'node:fs';
import { type Config, parseConfig } from '../../shared/config/schema.ts';
import { hiddenOverrides } from '../../shared/config/table-settings.ts';
import { parseConfigText } from '../../shared/jobs/config-text.ts';
import { warn } from '../terminal/output.ts';
import { smallText } from './files.ts';

export const DEFAULT_CONFIG_PATH = 'tablewise.yml';

/** The file as written, once it has been checked, and its settings. With no file, the defaults apply. */
export function readConfig(flag?: string): { document: unknown; config: Config } {
  const path =
    flag ?? (process.env.TABLEWISE_CONFIG || (existsSync(DEFAULT_CONFIG_PATH) ? DEFAULT_CONFIG_PATH : undefined));
  const document = (path && parseConfigText(smallText(path), path)) ?? {};
  const config = parseConfig(document, path);
  for (const { table, keys, at, hiddenBy } of hiddenOverrides(config))
    warn(
      `${path}: overrides[${at}] sets ${keys.join(', ')} for ${table}, but overrides[${hiddenBy}] matches it too and hides that, since the later entry wins. Put the entry for ${table} last.`,
    );
  return { document, config };
}
