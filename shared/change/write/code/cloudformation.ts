// The change as a CloudFormation template that declares the whole table.

import type { IndexSchema, KeySchema } from '../../../formulas/write-cost.ts';
import { OPERATION_WORD } from '../../../model/metrics.ts';
import { BILLING_NAME, CLASS_NAME } from '../table-calls.ts';
import { type Blueprint, type Declared, isGlobal, linesAt, type Site } from './blueprint.ts';
import { scalingResources, trackingOf } from './cloudformation-scaling.ts';
import { editsOf, type Vocabulary, type Written } from './edits.ts';
import { asGlobalTable, globalNotes } from './global.ts';
import { type Fields, yamlLines } from './literal.ts';
import { tableId } from './names.ts';
import { heading, type Notes, targetNotes } from './notes.ts';

const WORDS: Vocabulary = {
  resource: 'AWS::DynamoDB::Table',
  equals: ': ',
  mode: (mode) => `BillingMode: ${BILLING_NAME[mode]}`,
  tableClass: (to) => `TableClass: ${CLASS_NAME[to]}`,
  units: (operation) => `${OPERATION_WORD[operation]}CapacityUnits`,
  throughput: 'ProvisionedThroughput',
  maximum: (operation) => `Max${OPERATION_WORD[operation]}RequestUnits`,
  maximums: 'OnDemandThroughput',
  warm: (operation) => `WarmThroughput.${OPERATION_WORD[operation]}UnitsPerSecond`,
  scaling: () => 'ScalableTarget',
  range: ['MinCapacity', 'MaxCapacity'],
  target: 'TargetValue',
  policy: 'ScalingPolicy',
  schedule: 'scheduled action',
  suspension: 'SuspendedState',
};

const GLOBAL_WORDS: Vocabulary = {
  ...WORDS,
  resource: 'AWS::DynamoDB::GlobalTable',
  throughput: 'ReadProvisionedThroughputSettings and WriteProvisionedThroughputSettings',
  maximums: 'ReadOnDemandThroughputSettings and WriteOnDemandThroughputSettings',
  scaling: ({ operation }) => `${OPERATION_WORD[operation]}CapacityAutoScalingSettings`,
  suspension: null,
};

const keySchema = ({ partitionKey, sortKey }: KeySchema): Fields[] => [
  ...partitionKey.map((AttributeName) => ({ AttributeName, KeyType: 'HASH' })),
  ...sortKey.map((AttributeName) => ({ AttributeName, KeyType: 'RANGE' })),
];

const indexSchema = (index: IndexSchema): Fields => ({
  IndexName: index.name,
  KeySchema: keySchema(index),
  Projection: { ProjectionType: index.projection, NonKeyAttributes: index.nonKeyAttributes },
});

/** What both types of resource spell alike. `capacityOf` gives the rest of the table or a GSI. */
function commonProperties(blueprint: Blueprint, capacityOf: (index: string | null) => Fields): Fields {
  const { name, isNameGenerated, attributes, globalIndexes, localIndexes, streamView, mode } = blueprint;
  const throughputOf = (index: string | null): Fields => {
    const { read, write } = linesAt(blueprint, index);
    return { ...capacityOf(index), WarmThroughput: { ReadUnitsPerSecond: read.warm, WriteUnitsPerSecond: write.warm } };
  };
  return {
    TableName: isNameGenerated ? null : name,
    BillingMode: BILLING_NAME[mode],
    ...throughputOf(null),
    AttributeDefinitions: attributes.map((one) => ({ AttributeName: one.name, AttributeType: one.type })),
    KeySchema: keySchema(blueprint),
    GlobalSecondaryIndexes: globalIndexes.map((index) => ({ ...indexSchema(index), ...throughputOf(index.name) })),
    LocalSecondaryIndexes: localIndexes.map(indexSchema),
    StreamSpecification: { StreamViewType: streamView },
  };
}

const siteProperties = ({ isProtected }: Blueprint, { tableClass, isReclassed }: Site): Fields => ({
  TableClass: isReclassed || tableClass !== 'standard' ? CLASS_NAME[tableClass] : null,
  DeletionProtectionEnabled: isProtected || null,
});

const KMS = { SSEEnabled: true, SSEType: 'KMS' };

function tableProperties(blueprint: Blueprint): Fields {
  const [site] = blueprint.sites;
  const capacityOf = (index: string | null): Fields => {
    const { read, write } = linesAt(blueprint, index);
    return {
      ProvisionedThroughput: { ReadCapacityUnits: read.units, WriteCapacityUnits: write.units },
      OnDemandThroughput: { MaxReadRequestUnits: read.maximum, MaxWriteRequestUnits: write.maximum },
    };
  };
  return {
    ...commonProperties(blueprint, capacityOf),
    SSESpecification: site.kmsKey ? { ...KMS, KMSMasterKeyId: site.kmsKey } : null,
    ...siteProperties(blueprint, site),
  };
}

function globalProperties(blueprint: Blueprint): Fields {
  const { sites, globalIndexes, isSwitch, isStronglyConsistent, witnessRegion } = blueprint;
  const scalingOf = ({ scaling, units }: Declared): Fields | null =>
    scaling && {
      MinCapacity: scaling.range.min,
      MaxCapacity: scaling.range.max,
      SeedCapacity: isSwitch ? units : null,
      TargetTrackingScalingPolicyConfiguration: trackingOf(scaling.policy),
    };
  const writesOf = (index: string | null): Fields => {
    const { write } = linesAt(blueprint, index);
    return {
      WriteProvisionedThroughputSettings: { WriteCapacityAutoScalingSettings: scalingOf(write) },
      WriteOnDemandThroughputSettings: { MaxWriteRequestUnits: write.maximum },
    };
  };
  const readsOf = (index: string | null, { replica }: Site): Fields => {
    const { read } = linesAt(blueprint, index, replica);
    const fixed = read.scaling ? null : read.units;
    return {
      ReadProvisionedThroughputSettings: { ReadCapacityUnits: fixed, ReadCapacityAutoScalingSettings: scalingOf(read) },
      ReadOnDemandThroughputSettings: { MaxReadRequestUnits: read.maximum },
    };
  };
  // AWS takes a key for every Region, or for none.
  const hasKeys = sites.every(({ kmsKey }) => kmsKey);
  return {
    ...commonProperties(blueprint, writesOf),
    SSESpecification: sites[0].kmsKey ? KMS : null,
    MultiRegionConsistency: isStronglyConsistent ? 'STRONG' : null,
    GlobalTableWitnesses: [{ Region: witnessRegion }],
    Replicas: sites.map((site) => ({
      Region: site.region,
      ...readsOf(null, site),
      GlobalSecondaryIndexes: globalIndexes.map(({ name }) => ({ IndexName: name, ...readsOf(name, site) })),
      SSESpecification: { KMSMasterKeyId: hasKeys ? site.kmsKey : null },
      ...siteProperties(blueprint, site),
    })),
  };
}

function notesOf(blueprint: Blueprint, type: string): Notes {
  return [
    "Merge this into the table's own template: deployed alone, it would delete the rest of the stack.",
    `Keep your logical id, TableName (or the lack of one) and keys, and your Type even if it is not ${type}. A change to any of them can replace the table.`,
    ...(isGlobal(blueprint)
      ? globalNotes(blueprint)
      : targetNotes(blueprint, 'keep their logical ids and set these values')),
  ];
}

export function cloudFormationOf(given: Blueprint): Written {
  const [blueprint, words, propertiesOf] = isGlobal(given)
    ? [asGlobalTable(given), GLOBAL_WORDS, globalProperties]
    : [given, WORDS, tableProperties];
  const [edits, Type] = [editsOf(blueprint, words), words.resource];
  const table = { Type, DeletionPolicy: 'Retain', UpdateReplacePolicy: 'Retain', Properties: propertiesOf(blueprint) };
  const Resources = { [tableId(blueprint)]: table, ...(isGlobal(given) ? {} : scalingResources(blueprint)) };
  return { edits, lines: [...heading('#', given, edits, notesOf(given, Type)), ...yamlLines({ Resources })] };
}
