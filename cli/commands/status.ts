import { stackName } from '../../shared/model/stack.ts';
import { requireStack } from '../aws/deployed.ts';
import { openSession } from '../aws/session.ts';
import { writeReport } from '../html/page.ts';
import type { StackFlags } from '../options.ts';
import { readConfig } from '../read/config.ts';
import { statusJson } from '../status/json.ts';
import { postmortemView } from '../status/postmortem.ts';
import { readStatus } from '../status/read.ts';
import { statusText } from '../status/text.ts';
import { print, printJson } from '../terminal/output.ts';

export interface StatusFlags extends StackFlags {
  all?: boolean;
  html?: string;
}

export async function run(pattern: string | undefined, flags: StatusFlags): Promise<void> {
  const { config } = readConfig(flags.config);
  const session = await openSession(flags, config);
  const status = await readStatus((await requireStack(session, flags.stage)).state, config, pattern);
  const place = `${stackName(flags.stage)} in ${session.region}`;
  if (flags.json) printJson(statusJson(status));
  else print(statusText(status, place, { isFocused: pattern !== undefined, showsAll: !!flags.all }));
  if (flags.html) writeReport(flags.html, { banner: place, incidents: postmortemView(status) });
}
