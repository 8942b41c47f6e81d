import { jest } from '@jest/globals';
import { serverlessValues } from '../../infra/serverless.ts';
import { parseConfig } from '../../shared/config/schema.ts';
import { createAccount } from '../support/account.ts';
import { gsi, range, START_MS, traffic, weighing } from '../support/builders.ts';
import { createStack } from '../support/stack.ts';

const dashboardOf = (document) =>
  serverlessValues({ stage: 'prod', region: 'eu-west-1', document, config: parseConfig(document), streams: [] })
    .resources.Resources.TablesDashboard;
const joined = ({ 'Fn::Join': [, parts] }) => parts.map((part) => (part.Ref ? 'eu-west-1' : part)).join('');

async function published(config) {
  const lines = [];
  const environment = {
    ...process.env,
    POWERTOOLS_METRICS_DISABLED: 'false',
    POWERTOOLS_SERVICE_NAME: 'tablewise-prod',
  };
  jest.replaceProperty(process, 'env', environment);
  // Powertools warns of a time that CloudWatch would refuse, which it tells by the real clock.
  jest.spyOn(process.stderr, 'write').mockImplementation(() => true);
  jest.spyOn(process.stdout, 'write').mockImplementation((line) => lines.push(`${line}`));
  const account = createAccount();
  account.addTable('orders', { isStreamed: true, gsis: [gsi('by-status', 'status')] });
  const stack = createStack(account, { config });
  await stack.invoke('survey');
  for (const shard of range(3)) {
    const spread = () => ({ keys: { pk: `secret-${shard}`, sk: 'a' }, values: { status: 'secret', ...weighing(20) } });
    await stack.feed('orders', `shard-${shard}`, traffic({ seconds: 5, perSecond: 2 }, spread));
  }
  await stack.watchUntil(4).finally(() => jest.restoreAllMocks());
  return lines.filter((line) => line.includes('Hottest'));
}

test('by default there is neither a dashboard nor its metric', async () => {
  expect([dashboardOf({}), await published({})]).toEqual([undefined, []]);
});

test("the metric adds a GSI's key up over the shards, and is the one that the dashboard searches for", async () => {
  const lines = await published({ dashboard: true });
  expect(lines.join()).not.toContain('secret');
  const { _aws, ...values } = JSON.parse(lines[0]);
  expect([_aws.Timestamp, values]).toEqual([
    START_MS,
    { service: 'tablewise-prod', table: 'orders', HottestKeyWriteUnitsPerSecond: 120 },
  ]);
  const [{ Namespace, Dimensions, Metrics }] = _aws.CloudWatchMetrics;
  const { DashboardName, DashboardBody } = dashboardOf({ dashboard: true }).Properties;
  const { widgets } = JSON.parse(joined(DashboardBody));
  expect([joined(DashboardName), widgets[0].properties.region]).toEqual(['tablewise-prod-eu-west-1', 'eu-west-1']);
  expect(widgets[0].properties.metrics[0][0].expression).toContain(
    `{${Namespace},${Dimensions[0]}} MetricName="${Metrics[0].Name}" service="${values.service}"`,
  );
  expect(widgets.at(-1).properties.markdown).toContain('$3 a month');
});
