import { existsSync } from 'node:fs';
import { parse } from 'yaml';
import { InputError, messageOf } from '../../shared/base/errors.ts';
import { type Config, parseConfig } from '../../shared/config/schema.ts';
import { hiddenOverrides } from '../../shared/config/table-settings.ts';
import { warn } from '../terminal/output.ts';
import { smallText } from './files.ts';

export const DEFAULT_CONFIG_PATH = 'tablewise.yml';

function parseYaml(path: string): unknown {
  const text = smallText(path);
  try {
    return parse(text, { merge: true, logLevel: 'error' });
  } catch (error) {
    // The library's later lines quote the file, which may hold a secret that was pasted by mistake.
    const cause = messageOf(error).split('\n')[0].replace(/:$/, '');
    const hint = /alias/i.test(cause) ? ' Put a pattern that starts with * in quotes.' : '';
    throw new InputError(`${path} is not valid YAML: ${cause}.${hint}`);
  }
}

/** The file as written, once it has been checked, and its settings. With no file, the defaults apply. */
export function readConfig(flag?: string): { document: unknown; config: Config } {
  const path =
    flag ?? (process.env.TABLEWISE_CONFIG || (existsSync(DEFAULT_CONFIG_PATH) ? DEFAULT_CONFIG_PATH : undefined));
  const document = (path && parseYaml(path)) ?? {};
  const config = parseConfig(document, path);
  for (const { table, keys, at, hiddenBy } of hiddenOverrides(config))
    warn(
      `${path}: overrides[${at}] sets ${keys.join(', ')} for ${table}, but overrides[${hiddenBy}] matches it too and hides that, since the later entry wins. Put the entry for ${table} last.`,
    );
  return { document, config };
}
