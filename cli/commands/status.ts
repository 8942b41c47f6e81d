import { stackName } from '../../shared/model/stack.ts';
import { requireStack } from '../aws/deployed.ts';
import { openSession } from '../aws/session.ts';
import type { StackFlags } from '../options.ts';
import { readConfig } from '../read/config.ts';
import { statusJson } from '../status/json.ts';
import { readStatus } from '../status/read.ts';
import { statusText } from '../status/text.ts';
import { print, printJson } from '../terminal/output.ts';

export async function run(pattern: string | undefined, flags: StackFlags): Promise<void> {
  const { config } = readConfig(flags.config);
  const session = await openSession(flags, config);
  const status = await readStatus((await requireStack(session, flags.stage)).state, config, pattern);
  if (flags.json) printJson(statusJson(status));
  else print(statusText(status, `${stackName(flags.stage)} in ${session.region}`, pattern !== undefined));
}
