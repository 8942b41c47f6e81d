// The optional dashboard. It finds its metrics by searching, so a new table needs no deployment.
import { PARTITION_LIMIT } from '../shared/formulas/partitions.ts';
import { HOTTEST_KEY_METRIC } from '../shared/heat/hottest.ts';
import { stackName } from '../shared/model/stack.ts';
import { type Resources, ref, type StackPlan } from './plan.ts';

const REGION = '<region>';
const COST =
  'This dashboard costs $3 a month, and the hottest-key metric $0.30 a month for each streamed table (N. Virginia list ' +
  'prices, before the free tier). `dashboard: false` in tablewise.yml removes both. `tablewise why TABLE` names the key.';

const search = (schema: string, terms: string, statistic: string): object[][] => [
  [{ id: 'found', expression: `SEARCH('{${schema}} ${terms}', '${statistic}', 60)` }],
];

const graph = (title: string, width: number, metrics: unknown[], more = {}): object => ({
  type: 'metric',
  width,
  height: 6,
  properties: { title, region: REGION, view: 'timeSeries', period: 60, metrics, ...more },
});

function widgets(service: string): object[] {
  const throttles = '(MetricName="ReadThrottleEvents" OR MetricName="WriteThrottleEvents")';
  const limit = { horizontal: [{ label: "A partition's limit", value: PARTITION_LIMIT.write }] };
  const health = ['UndeliveredAlerts', 'BlindSpots'].map((name) => ['tablewise', name, 'service', service]);
  return [
    graph(
      "Each streamed table's hottest key, GSIs included: write units in its busiest second",
      24,
      search('tablewise,service,table', `MetricName="${HOTTEST_KEY_METRIC}" service="${service}"`, 'Maximum'),
      { annotations: limit },
    ),
    graph('Throttles a minute, by table', 12, search('AWS/DynamoDB,TableName', throttles, 'Sum')),
    graph(
      'Throttles a minute, by GSI',
      12,
      search('AWS/DynamoDB,GlobalSecondaryIndexName,TableName', throttles, 'Sum'),
    ),
    graph('tablewise itself: a gap means that the watch did not run', 12, health, { stat: 'Maximum' }),
    { type: 'text', width: 12, height: 6, properties: { markdown: COST } },
  ];
}

/** Dashboards are global, so the name has the Region. */
export function dashboard({ stage, dashboard: wanted }: StackPlan): Resources {
  if (!wanted) return {};
  const withRegion = (text: string): object => ({
    'Fn::Join': [
      '',
      text.split(REGION).flatMap((part, i) => [...(i > 0 ? [ref('AWS::Region')] : []), ...(part ? [part] : [])]),
    ],
  });
  const Properties = {
    DashboardName: withRegion(`${stackName(stage)}-${REGION}`),
    DashboardBody: withRegion(JSON.stringify({ widgets: widgets(stackName(stage)) })),
  };
  return { TablesDashboard: { Type: 'AWS::CloudWatch::Dashboard', Condition: wanted.condition, Properties } };
}
