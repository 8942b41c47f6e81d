import * as z from 'zod';
import { parseWith } from '../base/errors.ts';
import { sum } from '../base/lists.ts';
import { awsTimeMs } from '../base/time.ts';
import type { TableClass } from '../formulas/prices.ts';
import type { IndexSchema, KeySchema } from '../formulas/write-cost.ts';
import { type Resource, type TableInfo, tableOfArn } from '../model/table.ts';

const units = z.number().nullish();
const text = z.string().nullish();

const keySchema = z
  .array(z.object({ AttributeName: z.string(), KeyType: z.enum(['HASH', 'RANGE']) }))
  .refine((keys) => keys.some(({ KeyType }) => KeyType === 'HASH'), 'it has no HASH key');

const capacity = z.object({
  ProvisionedThroughput: z.looseObject({ ReadCapacityUnits: units, WriteCapacityUnits: units }).nullish(),
  OnDemandThroughput: z.object({ MaxReadRequestUnits: units, MaxWriteRequestUnits: units }).nullish(),
  WarmThroughput: z.object({ ReadUnitsPerSecond: units, WriteUnitsPerSecond: units }).nullish(),
});

const index = capacity.extend({
  IndexName: z.string(),
  KeySchema: keySchema,
  IndexSizeBytes: units,
  ItemCount: units,
  IndexStatus: text,
  Backfilling: z.boolean().nullish(),
  Projection: z.object({
    ProjectionType: z.enum(['ALL', 'KEYS_ONLY', 'INCLUDE']),
    NonKeyAttributes: z.array(z.string()).nullish(),
  }),
});

const classSummary = z.object({ TableClass: text }).nullish();
const classOf = (summary: z.infer<typeof classSummary>): TableClass =>
  summary?.TableClass === 'STANDARD_INFREQUENT_ACCESS' ? 'infrequent-access' : 'standard';

const override = z.object({ ProvisionedThroughputOverride: z.object({ ReadCapacityUnits: units }).nullish() });
const replica = override.extend({
  RegionName: z.string(),
  ReplicaTableClassSummary: classSummary,
  KMSMasterKeyId: text,
  GlobalSecondaryIndexes: z.array(override.extend({ IndexName: z.string() })).nullish(),
});

const billingMode = z.enum(['PROVISIONED', 'PAY_PER_REQUEST']).nullish();

const description = capacity.extend({
  TableName: z.string(),
  KeySchema: keySchema,
  TableId: text,
  TableStatus: text,
  TableArn: text,
  TableSizeBytes: units,
  ItemCount: units,
  CreationDateTime: z.unknown().optional(),
  // As in the input of `create-table`, which people keep beside their code.
  BillingMode: billingMode,
  BillingModeSummary: z
    .object({ BillingMode: billingMode, LastUpdateToPayPerRequestDateTime: z.unknown().optional() })
    .nullish(),
  TableClassSummary: classSummary,
  GlobalSecondaryIndexes: z.array(index).nullish(),
  LocalSecondaryIndexes: z.array(index).nullish(),
  Replicas: z.array(replica).nullish(),
  StreamSpecification: z.object({ StreamEnabled: z.boolean().nullish(), StreamViewType: text }).nullish(),
  LatestStreamArn: text,
  SSEDescription: z.object({ KMSMasterKeyArn: text }).nullish(),
  // No figure rests on these, so a description that garbles them is still read.
  AttributeDefinitions: z
    .array(z.object({ AttributeName: z.string(), AttributeType: z.enum(['S', 'N', 'B']) }))
    .catch([]),
  DeletionProtectionEnabled: z.boolean().catch(false),
  MultiRegionConsistency: text.catch(null),
  GlobalTableWitnesses: z.array(z.object({ RegionName: z.string() })).catch([]),
});

function keysOf(keys: z.infer<typeof keySchema>): KeySchema {
  const named = (type: string): string[] => keys.filter((key) => key.KeyType === type).map((key) => key.AttributeName);
  return { partitionKey: named('HASH'), sortKey: named('RANGE') };
}

const indexOf = (raw: z.infer<typeof index>, type: IndexSchema['type']): IndexSchema => ({
  name: raw.IndexName,
  type,
  ...keysOf(raw.KeySchema),
  projection: raw.Projection.ProjectionType,
  nonKeyAttributes: raw.Projection.NonKeyAttributes ?? [],
});

const TABLE_STATES = new Map<string, TableInfo['state']>([
  ['CREATING', 'creating'],
  ['DELETING', 'deleting'],
  ['ARCHIVING', 'unavailable'],
  ['ARCHIVED', 'unavailable'],
  ['INACCESSIBLE_ENCRYPTION_CREDENTIALS', 'unavailable'],
]);

function indexStateOf({ IndexStatus, Backfilling }: z.infer<typeof index>): Resource['state'] {
  if (IndexStatus === 'DELETING') return 'deleting';
  return IndexStatus === 'CREATING' || Backfilling ? 'building' : 'active';
}

// An on-demand table reports a capacity of 0, and a removed maximum is -1.
const positive = (value: number | null | undefined): number | null => (value && value > 0 ? value : null);

function capacityOf(
  raw: z.infer<typeof capacity>,
  isOnDemand: boolean,
): Pick<Resource, 'provisioned' | 'cutAtMs' | 'onDemandMax' | 'warm'> {
  const read = positive(raw.ProvisionedThroughput?.ReadCapacityUnits);
  const write = positive(raw.ProvisionedThroughput?.WriteCapacityUnits);
  const [roseMs = 0, fellMs = 0] = ['Increase', 'Decrease'].map((way) =>
    awsTimeMs(raw.ProvisionedThroughput?.[`Last${way}DateTime`]),
  );
  const maximum = isOnDemand ? raw.OnDemandThroughput : undefined;
  return {
    provisioned: !isOnDemand && read && write ? { read, write } : null,
    ...(fellMs > roseMs && { cutAtMs: fellMs }),
    onDemandMax: { read: positive(maximum?.MaxReadRequestUnits), write: positive(maximum?.MaxWriteRequestUnits) },
    warm: {
      read: positive(raw.WarmThroughput?.ReadUnitsPerSecond),
      write: positive(raw.WarmThroughput?.WriteUnitsPerSecond),
    },
  };
}

type Sized = Pick<z.infer<typeof index>, 'IndexSizeBytes' | 'ItemCount'>;

function storedOf(parts: Sized[]): Pick<Resource, 'stored'> {
  const total = (field: keyof Sized): number => sum(parts.map((part) => part[field] ?? 0));
  const isKnown = parts.every(({ IndexSizeBytes }) => typeof IndexSizeBytes === 'number');
  return isKnown ? { stored: { bytes: total('IndexSizeBytes'), items: total('ItemCount') } } : {};
}

const replicaReadsOf = (replicas: z.infer<typeof replica>[], indexName: string | null): Resource['replicaReads'] =>
  Object.fromEntries(
    replicas.flatMap((one) => {
      const own =
        indexName === null ? one : one.GlobalSecondaryIndexes?.find(({ IndexName }) => IndexName === indexName);
      const read = positive(own?.ProvisionedThroughputOverride?.ReadCapacityUnits);
      return read ? [[one.RegionName, read]] : [];
    }),
  );

/** Reads the reply of DescribeTable, CreateTable or UpdateTable, with or without its wrapper. */
export function parseTableDescription(reply: unknown, source = 'DescribeTable'): TableInfo {
  const wrapper = reply as { Table?: unknown; TableDescription?: unknown } | null;
  const body = wrapper?.Table ?? wrapper?.TableDescription ?? reply;
  const raw = parseWith(description, body, `${source} is not the output of "aws dynamodb describe-table"`);
  // A table that has always been provisioned has no billing summary at all.
  const billing = raw.BillingModeSummary?.BillingMode ?? raw.BillingMode;
  const isOnDemand = billing ? billing === 'PAY_PER_REQUEST' : raw.ProvisionedThroughput?.WriteCapacityUnits === 0;
  const globals = raw.GlobalSecondaryIndexes ?? [];
  const { region = null, account = null } = tableOfArn(raw.TableArn) ?? {};
  const stream = raw.StreamSpecification;
  const replicas = (raw.Replicas ?? []).filter(({ RegionName }) => RegionName !== region);
  return {
    name: raw.TableName,
    region,
    account,
    id: raw.TableId ?? null,
    arn: raw.TableArn ?? null,
    createdAtMs: awsTimeMs(raw.CreationDateTime) ?? null,
    state: TABLE_STATES.get(raw.TableStatus ?? '') ?? 'active',
    ...keysOf(raw.KeySchema),
    indexes: [
      ...globals.map((gsi) => indexOf(gsi, 'global')),
      ...(raw.LocalSecondaryIndexes ?? []).map((lsi) => indexOf(lsi, 'local')),
    ],
    mode: isOnDemand ? 'on-demand' : 'provisioned',
    lastToOnDemandMs: awsTimeMs(raw.BillingModeSummary?.LastUpdateToPayPerRequestDateTime) ?? null,
    tableClass: classOf(raw.TableClassSummary),
    resources: [
      {
        index: null,
        state: 'active',
        sizeBytes: raw.TableSizeBytes ?? 0,
        ...storedOf([{ ...raw, IndexSizeBytes: raw.TableSizeBytes }, ...(raw.LocalSecondaryIndexes ?? [])]),
        replicaReads: replicaReadsOf(replicas, null),
        ...capacityOf(raw, isOnDemand),
      },
      ...globals.map((gsi) => ({
        index: gsi.IndexName,
        state: indexStateOf(gsi),
        sizeBytes: gsi.IndexSizeBytes ?? 0,
        ...storedOf([gsi]),
        replicaReads: replicaReadsOf(replicas, gsi.IndexName),
        ...capacityOf(gsi, isOnDemand),
      })),
    ],
    replicaRegions: replicas.map(({ RegionName }) => RegionName),
    replicaClasses: Object.fromEntries(
      replicas.flatMap(({ RegionName, ReplicaTableClassSummary: own }) => (own ? [[RegionName, classOf(own)]] : [])),
    ),
    stream: stream?.StreamEnabled
      ? { arn: raw.LatestStreamArn ?? null, viewType: stream.StreamViewType ?? 'unknown' }
      : null,
    kmsKeyArn: raw.SSEDescription?.KMSMasterKeyArn ?? null,
    declaration: {
      keyTypes: raw.AttributeDefinitions.map(({ AttributeName: name, AttributeType: type }) => ({ name, type })),
      isProtected: raw.DeletionProtectionEnabled,
      replicaKeys: Object.fromEntries(
        replicas.flatMap(({ RegionName, KMSMasterKeyId: key }) => (key ? [[RegionName, key]] : [])),
      ),
      isStronglyConsistent: raw.MultiRegionConsistency === 'STRONG',
      witnessRegion: raw.GlobalTableWitnesses[0]?.RegionName ?? null,
    },
  };
}
