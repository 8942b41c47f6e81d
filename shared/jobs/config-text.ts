import { parse } from 'yaml';
import { InputError, messageOf } from '../base/errors.ts';

/** A configuration as written. JSON is YAML too. */
export function parseConfigText(text: string, source: string): unknown {
  try {
    return parse(text, { merge: true, logLevel: 'error' }) ?? {};
  } catch (error) {
    // The library's later lines quote the text, which may hold a secret that was pasted by mistake.
    const cause = messageOf(error).split('\n')[0].replace(/:$/, '');
    const hint = /alias/i.test(cause) ? ' Put a pattern that starts with * in quotes.' : '';
    throw new InputError(`${source} is not valid YAML: ${cause}.${hint}`);
  }
}
