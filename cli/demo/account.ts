// The rest of the synthetic shop's account, as `scan --save` would have saved it, and a recording of its sessions.

import { chunks } from '../../shared/base/lists.ts';
import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS, minutesIn, SECOND_MS } from '../../shared/base/time.ts';
import type { TableScan } from '../../shared/fleet/saved-scan.ts';
import type { Item } from '../../shared/formulas/attribute.ts';
import { OPERATIONS } from '../../shared/formulas/units.ts';
import type { Statement } from '../../shared/model/bill.ts';
import type { TableMetrics } from '../../shared/model/metrics.ts';
import { consumedMetric, layerOf, provisionedMetric, throttleMetric } from '../../shared/model/metrics.ts';
import { endLine, headerLine, pageLine } from '../../shared/replay/recording-format.ts';
import { seededRandom } from './flash-sale.ts';

const [ACCOUNT, REGION] = ['123456789012', 'us-east-1'];
const UNTIL_MS = Date.UTC(2026, 10, 25, 9);
const SPAN = { fromMs: UNTIL_MS - 35 * DAY_MS, untilMs: UNTIL_MS };
const PERIOD_MINUTES = 5;
const TIMES = Array.from(
  { length: minutesIn(SPAN) / PERIOD_MINUTES },
  (_, i) => SPAN.fromMs + i * PERIOD_MINUTES * MINUTE_MS,
);
const GB = 1024 ** 3;

/** Gigabytes, and the mean read and write units a second. */
type DemoPart = [gigabytes: number, reads: number, writes: number];

interface DemoTable {
  team: string;
  table: DemoPart;
  indexes?: Record<string, DemoPart>;
  capacity?: [read: number, write: number];
}

const TABLES: Record<string, DemoTable> = {
  carts: { team: 'checkout', table: [12, 400, 250], capacity: [3000, 2000] },
  catalog: { team: 'search', table: [300, 2500, 60], indexes: { 'by-old-sku': [280, 0, 60] } },
  'import-2024': { team: 'search', table: [500, 0, 0] },
  'order-history': { team: 'checkout', table: [6000, 8, 2] },
  sessions: { team: 'checkout', table: [20, 300, 600] },
};

const NONE = { bought: 0, covered: 0, provisioned: 0 };
const STATEMENT: Statement = {
  ...{ account: ACCOUNT, region: REGION, month: '2026-10' },
  charges: Object.entries({
    WriteRequestUnits: 1171.4,
    ReadRequestUnits: 958.12,
    'WriteCapacityUnit-Hrs': 967.2,
    'ReadCapacityUnit-Hrs': 290.16,
    'TimedStorage-ByteHrs': 1741.55,
    'TimedPITRStorage-ByteHrs': 61.9,
    'Streams-RequestsCount': 24.3,
  }).map(([usageType, usd]) => ({ usageType, usd })),
  reservable: { read: NONE, write: NONE },
  planned: { coveredHourlyUsd: 0, uncoveredHourlyUsd: 0 },
};

const keyed = (AttributeName: string) => ({ KeySchema: [{ AttributeName, KeyType: 'HASH' }] });

function descriptionOf(name: string): object {
  const { table, indexes = {}, capacity = [0, 0] } = TABLES[name];
  return {
    ...{ TableName: name, TableArn: `arn:aws:dynamodb:${REGION}:${ACCOUNT}:table/${name}`, ...keyed('id') },
    ProvisionedThroughput: { ReadCapacityUnits: capacity[0], WriteCapacityUnits: capacity[1] },
    AttributeDefinitions: ['id', ...Object.keys(indexes).map(() => 'oldSku')].map((AttributeName) => ({
      AttributeName,
      AttributeType: 'S',
    })),
    TableSizeBytes: table[0] * GB,
    GlobalSecondaryIndexes: Object.entries(indexes).map(([IndexName, [gigabytes]]) => ({
      ...{ IndexName, ...keyed('oldSku'), Projection: { ProjectionType: 'ALL' }, IndexSizeBytes: gigabytes * GB },
    })),
  };
}

function metricsOf(index: string | null, [, ...means]: DemoPart): TableMetrics {
  const random = seededRandom(1);
  const levelAt = (atMs: number): number =>
    (1 - 0.4 * Math.cos((2 * Math.PI * atMs) / DAY_MS)) * (0.95 + 0.1 * random());
  return OPERATIONS.flatMap((operation, i) => {
    const points = TIMES.map((atMs) => [atMs, Math.round(means[i] * levelAt(atMs) * PERIOD_MINUTES * 60)] as const);
    return [
      { index, metric: consumedMetric(operation), layers: means[i] > 0 ? layerOf(points, PERIOD_MINUTES) : [] },
      { index, metric: throttleMetric(operation), layers: [] },
    ];
  });
}

export const demoScans = (): [name: string, scan: TableScan][] =>
  Object.entries(TABLES).map(([name, { team, table, indexes = {}, capacity = [] }]) => {
    const metrics = [metricsOf(null, table), ...Object.entries(indexes).map((one) => metricsOf(...one))].flat();
    // CloudWatch records a provisioned table's capacity, which the self-check needs.
    const levels = capacity.map((units, i) => ({
      ...{ index: null, metric: provisionedMetric(OPERATIONS[i]) },
      layers: layerOf(
        TIMES.map((atMs) => [atMs, units]),
        PERIOD_MINUTES,
      ),
    }));
    const recovery = { hasPitr: name === 'carts' || name === 'catalog', backupBytes: 0 };
    return [
      name,
      {
        ...{ region: REGION, span: SPAN, description: descriptionOf(name), scaling: { ScalableTargets: [] } },
        regions: [{ region: REGION, metrics: [...metrics, ...levels], recovery, statement: STATEMENT }],
        origin: { accountName: null, profile: null, tags: { team } },
      },
    ];
  });

/** Ten seconds of items just over 1 KB, in which four updates of five change only the time last seen. */
export function* sessionLines(): Generator<object> {
  const random = seededRandom(1);
  yield headerLine(descriptionOf('sessions'), false);
  const perSecond = TABLES.sessions.table[2] / 2;
  for (let second = 0; second < 10; second++) {
    // The traffic is at its mean at 06:00.
    const atMs = UNTIL_MS - 3 * HOUR_MS + second * SECOND_MS;
    const records = Array.from({ length: perSecond }, (_, i) => {
      const [sequence, Keys] = [second * perSecond + i, { id: { S: `session#${Math.floor(random() * 1e6)}` } }];
      const image = (page: string, seenMs: number): Item => ({
        ...{ ...Keys, page: { S: page }, lastSeenAt: { S: isoTime(seenMs) } },
        ...{ cart: { S: 'x'.repeat(850) }, userAgent: { S: 'x'.repeat(130) } },
      });
      const images = { OldImage: image('/cart', atMs - MINUTE_MS), NewImage: image(i % 5 ? '/cart' : '/pay', atMs) };
      const dynamodb = {
        ApproximateCreationDateTime: atMs / SECOND_MS,
        Keys,
        ...images,
        SequenceNumber: `${sequence}`.padStart(21, '0'),
      };
      return { eventID: `${sequence}`, eventName: 'MODIFY', dynamodb };
    });
    for (const [shard, own] of chunks(records, perSecond / 4).entries()) yield pageLine(`shardId-${shard}`, own);
  }
  yield endLine(['This recording is synthetic.']);
}
