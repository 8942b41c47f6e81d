import { DescribeKeyCommand } from '@aws-sdk/client-kms';
import { ListSubscriptionsByTopicCommand } from '@aws-sdk/client-sns';
import { allPages, rethrowIfFatal } from '../../shared/aws/clients.ts';
import { readSeries } from '../../shared/aws/cloudwatch.ts';
import { listShards, shardIterator } from '../../shared/aws/streams.ts';
import { describeScaling, describeTable } from '../../shared/aws/tables.ts';
import { messageOf } from '../../shared/base/errors.ts';
import { duration, plural } from '../../shared/base/text.ts';
import { MINUTE_MS, shortTime } from '../../shared/base/time.ts';
import type { Config } from '../../shared/config/schema.ts';
import { configuredDestinations } from '../../shared/destinations/configured.ts';
import type { Notice } from '../../shared/destinations/notices/notice.ts';
import { slackWebhook } from '../../shared/destinations/slack/send.ts';
import { streamFindings } from '../../shared/diagnosis/blind-spots.ts';
import { discoverTables, streamedTableName } from '../../shared/jobs/discover.ts';
import { consumedMetric } from '../../shared/model/metrics.ts';
import { stackName } from '../../shared/model/stack.ts';
import type { TableInfo } from '../../shared/model/table.ts';
import { isWatchRunning } from '../../shared/monitor/fleet.ts';
import { LATEST, WATCH_RUN } from '../../shared/store/collections.ts';
import { get } from '../../shared/store/state-table.ts';
import { type DeployedStack, findStack } from '../aws/deployed.ts';
import { openSession, type Session } from '../aws/session.ts';
import { readersOf } from '../aws/stream-readers.ts';
import { askAndDrill } from '../drill/ask.ts';
import { EXIT, type StackFlags } from '../options.ts';
import { readConfig } from '../read/config.ts';
import { print, printJson, toned } from '../terminal/output.ts';

export interface DoctorFlags extends StackFlags {
  sendTest?: boolean;
  drill?: boolean;
  yes?: boolean;
}

interface Result {
  status: 'ok' | 'warning' | 'failed';
  detail: string;
}

/** Runs one check. What it throws is its failure, and the other checks go on. */
type Check = (name: string, examine: () => Promise<string | Result>) => Promise<void>;

const warning = (detail: string): Result => ({ status: 'warning', detail });
const failure = (detail: string): Result => ({ status: 'failed', detail });

async function checkReading(check: Check, { clients, region }: Session, config: Config): Promise<void> {
  let sample = 'tablewise-doctor';
  await check('tables', async () => {
    const { tables, failures } = await discoverTables(clients, config);
    sample = tables[0]?.info.name ?? sample;
    if (failures.length > 0)
      return failure(
        `${plural(failures.length, 'table')} cannot be read, among them ${failures[0].name}: ${failures[0].reason}`,
      );
    return tables.length > 0
      ? `${plural(tables.length, 'table')} selected in ${region}.`
      : warning(`No table in ${region} matches the configuration.`);
  });
  await check('metrics', async () => {
    const span = { fromMs: Date.now() - 5 * MINUTE_MS, untilMs: Date.now() };
    const problem = (
      await readSeries(clients.cloudWatch, [{ table: sample, index: null, metric: consumedMetric('write') }], span)
    ).get(sample)?.[0].failure;
    return problem ? failure(problem) : 'CloudWatch can be read.';
  });
  await check(
    'auto scaling',
    async () => `${plural((await describeScaling(clients)).ScalableTargets.length, 'target')} can be read.`,
  );
}

async function checkKey(
  { clients }: Session,
  { kmsKeyArn }: TableInfo,
  listed: Config['streams'][0],
): Promise<string | Result> {
  if (!kmsKeyArn) return 'It uses the key that AWS owns, which needs no permission.';
  if (listed.kmsKey && listed.kmsKey !== kmsKeyArn)
    return failure(`kmsKey is not the table's key, which is ${kmsKeyArn}.`);
  const { KeyMetadata } = await clients.kms.send(new DescribeKeyCommand({ KeyId: kmsKeyArn }));
  if (KeyMetadata?.KeyState !== 'Enabled')
    return failure(`${kmsKeyArn} is ${KeyMetadata?.KeyState}, so the stream cannot be read.`);
  return KeyMetadata.KeyManager === 'AWS'
    ? 'It uses the AWS managed key.'
    : `Deploying grants kms:Decrypt on ${kmsKeyArn}. The key's own policy must let IAM policies do that.`;
}

async function checkStream(check: Check, session: Session, listed: Config['streams'][0], stage: string): Promise<void> {
  const { clients } = session;
  const table = streamedTableName(listed);
  const found: { info: TableInfo; arn: string }[] = [];
  await check(`stream of ${table}`, async () => {
    const info = (await describeTable(clients, table))?.info;
    const arn = info?.stream?.arn;
    if (!info || !arn) return failure(info ? 'The table has no stream.' : 'There is no such table.');
    if (listed.source !== table && listed.source !== arn)
      return failure(`The ARN listed is not its current stream, which is ${arn}.`);
    found.push({ info, arn });
    const [shard] = await listShards(clients, arn);
    if (shard?.ShardId) await shardIterator(clients, arn, shard.ShardId);
    const [limit] = streamFindings(info, arn, undefined, { fromMs: 0, untilMs: 0 });
    return limit
      ? warning(`${limit.title}: ${limit.evidence[0]} ${limit.doNow[0].text}`)
      : 'NEW_AND_OLD_IMAGES shows everything.';
  });
  for (const { info, arn } of found) {
    await check(`key of ${table}`, () => checkKey(session, info, listed));
    await check(`readers of ${table}`, async () => {
      const { others, objection, isAlreadyOurs } = await readersOf(clients, info, arn, stage);
      if (objection) return (listed.allowExtraReader || isAlreadyOurs ? warning : failure)(`Too many: ${objection}.`);
      return `${plural(others.length, 'other Lambda reader')}. Readers that are not Lambdas cannot be seen.`;
    });
  }
}

async function checkStack(stack: DeployedStack | null, stage: string): Promise<string | Result> {
  if (!stack) return warning(`${stackName(stage)} is not deployed.`);
  const last = await get(stack.state, WATCH_RUN, LATEST);
  if (!last) return warning('It is deployed, and the watch has not run yet.');
  if (!isWatchRunning(last, Date.now()))
    return failure(`The watch has not run for ${duration(Date.now() - last.atMs)}.`);
  return last.problems.length > 0 ? failure(last.problems.join(' ')) : `The watch last ran at ${shortTime(last.atMs)}.`;
}

/** Alarms reach the other destinations through a function, so only the topics hear them when Lambda itself is down. */
async function checkSubscribers(
  { clients, region }: Session,
  { topicArn, emailTopicArn }: DeployedStack,
): Promise<string | Result> {
  let confirmed = 0;
  for (const TopicArn of [topicArn ?? [], emailTopicArn ?? []].flat()) {
    const subscriptions = await allPages(
      (NextToken?: string) => clients.snsIn(region).send(new ListSubscriptionsByTopicCommand({ TopicArn, NextToken })),
      (page) => page.NextToken,
      (page) => page.Subscriptions,
    );
    confirmed += subscriptions.filter(({ SubscriptionArn }) => SubscriptionArn?.startsWith('arn:')).length;
  }
  return confirmed > 0
    ? `They go to every destination, and to ${plural(confirmed, 'confirmed subscriber')} even if Lambda is down.`
    : warning(
        `If no Lambda function could run, nobody would hear of it. Set alerts.email and confirm it, or subscribe to ${topicArn}.`,
      );
}

const testNotice = (region: string): Notice => ({
  title: '[test] tablewise can reach this destination',
  tone: 'good',
  sections: [{ lines: ['Somebody ran "tablewise doctor --send-test". Nothing is wrong with any table.'] }],
  footer: `tablewise · ${region} · ${shortTime(Date.now())}`,
  thread: { id: `test/${region}/${Date.now()}`, state: 'passing' },
  data: { type: 'test' },
  attributes: { type: 'test', severity: 'info' },
});

async function checkDelivery(
  check: Check,
  { clients, region }: Session,
  config: Config,
  stack: DeployedStack | null,
): Promise<void> {
  const slackParameter = config.alerts.slackParameter ?? stack?.slackParameter;
  const centralTopic = stack?.centralTopic ?? config.alerts.centralTopic;
  const { destinations } = configuredDestinations(
    { ...config, alerts: { ...config.alerts, slackParameter, centralTopic } },
    stack ?? {},
    clients,
  );
  const url = process.env.TABLEWISE_SLACK_WEBHOOK;
  if (url && !stack?.slackParameter) destinations.slack = slackWebhook(url);
  if (Object.keys(destinations).length === 0)
    await check('test alert', async () =>
      failure('There is no destination. Deploy first, or set TABLEWISE_SLACK_WEBHOOK.'),
    );
  for (const [name, destination] of Object.entries(destinations)) {
    await check(`test alert to ${name}`, async () => {
      await destination.send({ notice: testNotice(region), alerts: [] }, 15_000);
      return 'It was accepted. Check that it arrived.';
    });
  }
}

export async function run(flags: DoctorFlags): Promise<void> {
  const { config } = readConfig(flags.config);
  const session = await openSession(flags, config);
  const checks: (Result & { name: string })[] = [];
  const check: Check = async (name, examine) => {
    const result = await examine().catch((error) => {
      rethrowIfFatal(error);
      return failure(messageOf(error));
    });
    checks.push({ name, ...(typeof result === 'string' ? { status: 'ok', detail: result } : result) });
  };
  await checkReading(check, session, config);
  for (const listed of config.streams) await checkStream(check, session, listed, flags.stage);
  let stack = null as DeployedStack | null;
  await check('stack', async () => {
    stack = await findStack(session, flags.stage);
    return checkStack(stack, flags.stage);
  });
  const deployed = stack;
  if (deployed) await check('alarms', () => checkSubscribers(session, deployed));
  for (const name of Object.keys(config.alerts.destinations))
    if (!config.alerts.routes.some(({ to }) => to.includes(name)))
      await check(`route to ${name}`, async () => warning("No route names it, so it gets no table's alerts."));
  if (flags.sendTest) await checkDelivery(check, session, config, stack);
  const drill = flags.drill
    ? await askAndDrill(session, config, flags).catch((error) => ({
        checks: [{ name: 'drill', ...failure(messageOf(error)) }],
        alertDelayMs: null,
      }))
    : null;
  checks.push(...(drill?.checks ?? []));

  const tones = { ok: 'dim', warning: 'warning', failed: 'critical' } as const;
  const lines = checks.map(({ name, status, detail }) => toned(tones[status], `${status.padEnd(8)}${name}: ${detail}`));
  if (flags.json)
    printJson({
      checks,
      ...(drill && { alertDelaySeconds: drill.alertDelayMs && Math.round(drill.alertDelayMs / 1000) }),
    });
  else
    print([
      ...lines,
      '',
      "The checks used your credentials, not the functions' roles, and do not cover the right to deploy.",
    ]);
  if (checks.some(({ status }) => status === 'failed')) process.exitCode = EXIT.unusable;
}
