import * as z from 'zod';
import { consumersShape } from '../../descriptions/consumers.ts';
import { quotasShape } from '../../descriptions/quotas.ts';
import { amount, finding, operation, tableRef, text, texts, time } from './common.ts';

const perOperation = <Value extends z.ZodType>(value: Value) => z.object({ read: value, write: value });
const mode = z.enum(['on-demand', 'provisioned']);
const tableClass = z.enum(['standard', 'infrequent-access']);
const keys = { partitionKey: texts, sortKey: texts };

const info = z.looseObject({
  ...tableRef.shape,
  ...keys,
  id: text.nullable(),
  arn: text.nullable(),
  createdAtMs: time.nullable(),
  state: z.enum(['active', 'creating', 'deleting', 'unavailable']).default('active'),
  indexes: z.array(
    z.looseObject({
      name: text,
      type: z.enum(['global', 'local']),
      ...keys,
      projection: z.enum(['ALL', 'KEYS_ONLY', 'INCLUDE']),
      nonKeyAttributes: texts,
    }),
  ),
  mode,
  lastToOnDemandMs: time.nullable(),
  tableClass,
  resources: z
    .array(
      z.looseObject({
        index: text.nullable(),
        state: z.enum(['active', 'building', 'deleting']).default('active'),
        sizeBytes: amount,
        stored: z.object({ bytes: amount, items: amount }).optional(),
        provisioned: perOperation(amount).nullable(),
        cutAtMs: time.optional(),
        replicaReads: z.record(text, amount),
        onDemandMax: perOperation(amount.nullable()),
        warm: perOperation(amount.nullable()),
      }),
    )
    .min(1),
  replicaRegions: texts,
  replicaClasses: z.record(text, tableClass).default({}),
  stream: z.object({ arn: text.nullable(), viewType: text }).nullable(),
  consumers: consumersShape.optional(),
  kmsKeyArn: text.nullable(),
  declaration: z
    .object({
      keyTypes: z.array(z.object({ name: text, type: z.enum(['S', 'N', 'B']) })),
      isProtected: z.boolean(),
      replicaKeys: z.record(text, text),
      isStronglyConsistent: z.boolean(),
      witnessRegion: text.nullable(),
    })
    .optional(),
});

const scalingTarget = z.looseObject({
  table: text,
  index: text.nullable(),
  operation,
  range: z.looseObject({ min: amount, max: amount }).nullable(),
  policy: z.looseObject({ name: text, targetPercent: amount }).nullable(),
  isScheduled: z.boolean(),
  schedules: z.array(z.looseObject({ name: text, schedule: text })).optional(),
});

const regionSettings = { scaling: z.array(scalingTarget).nullable(), quotas: quotasShape.nullable().default(null) };

export const storedEntry = z.object({
  name: text,
  info: info.nullable(),
  ...regionSettings,
  replicas: z.array(z.object({ region: text, ...regionSettings })).default([]),
  switches: z.array(z.object({ atMs: time, to: mode })),
  findings: z.array(finding),
  adviceQueuedAtMs: time,
});
