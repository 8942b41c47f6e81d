// The props of the CDK's Table, and of its TableV2 for a global table.

import type { TableClass } from '../../../formulas/prices.ts';
import type { IndexSchema, KeySchema } from '../../../formulas/write-cost.ts';
import { BILLING_NAME, CLASS_NAME } from '../table-calls.ts';
import { type Blueprint, type Declared, keyTypeOf, linesAt, type Site } from './blueprint.ts';
import { type CodeValue, called, type Fields, named } from './literal.ts';

const TYPE_NAME = { S: 'STRING', N: 'NUMBER', B: 'BINARY' };

export const classMember = (to: TableClass): string => `dynamodb.TableClass.${CLASS_NAME[to]}`;

function keyProps(blueprint: Blueprint, { partitionKey, sortKey }: KeySchema): Fields {
  const attribute = (name: string): Fields => ({
    name,
    type: named(`dynamodb.AttributeType.${TYPE_NAME[keyTypeOf(blueprint, name)]}`),
  });
  const [partitionKeys, sortKeys] = [partitionKey.map(attribute), sortKey.map(attribute)];
  return partitionKeys.length > 1 || sortKeys.length > 1
    ? { partitionKeys, sortKeys }
    : { partitionKey: partitionKeys[0], sortKey: sortKeys[0] };
}

/** An LSI has its table's partition key, and does not state it. */
export const indexProps = (blueprint: Blueprint, index: IndexSchema): Fields => ({
  indexName: index.name,
  ...keyProps(blueprint, index.type === 'local' ? { ...index, partitionKey: [] } : index),
  projectionType: named(`dynamodb.ProjectionType.${index.projection}`),
  nonKeyAttributes: index.nonKeyAttributes,
});

/** `capacityOf` spells a line's provisioned capacity. */
function limitProps(blueprint: Blueprint, index: string | null, capacityOf: (line: Declared) => CodeValue) {
  const { read, write } = linesAt(blueprint, index);
  return {
    readCapacity: capacityOf(read),
    writeCapacity: capacityOf(write),
    maxReadRequestUnits: read.maximum,
    maxWriteRequestUnits: write.maximum,
    warmThroughput: { readUnitsPerSecond: read.warm, writeUnitsPerSecond: write.warm },
  };
}

export const throughputProps = (blueprint: Blueprint, index: string | null): Fields =>
  limitProps(blueprint, index, ({ units }) => units);

const namingProps = (blueprint: Blueprint): Fields => ({
  tableName: blueprint.isNameGenerated ? null : blueprint.name,
  ...keyProps(blueprint, blueprint),
});

const safetyProps = ({ isProtected }: Blueprint): Fields => ({
  deletionProtection: isProtected || null,
  removalPolicy: named('cdk.RemovalPolicy.RETAIN'),
});

const streamOf = ({ streamView }: Blueprint): CodeValue =>
  streamView ? named(`dynamodb.StreamViewType.${streamView}`) : null;

const keyOf = (arn: string): CodeValue => called('cdk.aws_kms.Key.fromKeyArn', named('stack'), 'TableKey', arn);

/** A replica that states no class gets that of the table's own Region. */
const classOf = ({ tableClass, isReclassed }: Site, unstated: TableClass): CodeValue =>
  isReclassed || tableClass !== unstated ? named(classMember(tableClass)) : null;

export function tableProps(blueprint: Blueprint): Fields {
  const [site] = blueprint.sites;
  return {
    ...namingProps(blueprint),
    billingMode: named(`dynamodb.BillingMode.${BILLING_NAME[blueprint.mode]}`),
    ...throughputProps(blueprint, null),
    stream: streamOf(blueprint),
    encryptionKey: site.kmsKey ? keyOf(site.kmsKey) : null,
    tableClass: classOf(site, 'standard'),
    ...safetyProps(blueprint),
  };
}

function globalEncryption({ sites: [home, ...replicas] }: Blueprint): CodeValue {
  if (!home.kmsKey) return null;
  const keys = Object.fromEntries(replicas.map(({ region, kmsKey }) => [region, kmsKey]));
  return replicas.every(({ kmsKey }) => kmsKey)
    ? called('dynamodb.TableEncryptionV2.customerManagedKey', keyOf(home.kmsKey), keys)
    : called('dynamodb.TableEncryptionV2.awsManagedKey');
}

export function globalTableProps(blueprint: Blueprint): Fields {
  const { sites, globalIndexes, localIndexes, mode, isSwitch, isStronglyConsistent, witnessRegion } = blueprint;
  const capacityOf = ({ scaling, units }: Declared): CodeValue =>
    scaling
      ? called('dynamodb.Capacity.autoscaled', {
          minCapacity: scaling.range.min,
          maxCapacity: scaling.range.max,
          targetUtilizationPercent: scaling.policy?.targetPercent,
          seedCapacity: isSwitch ? units : null,
        })
      : units && called('dynamodb.Capacity.fixed', units);
  const readsOf = (index: string | null, { replica }: Site): Fields => {
    const { read } = linesAt(blueprint, index, replica);
    return { readCapacity: capacityOf(read), maxReadRequestUnits: read.maximum };
  };
  const { warmThroughput, ...billed } = limitProps(blueprint, null, capacityOf);
  return {
    ...namingProps(blueprint),
    billing: called(`dynamodb.Billing.${mode === 'on-demand' ? 'onDemand' : 'provisioned'}`, billed),
    warmThroughput,
    globalSecondaryIndexes: globalIndexes.map((index) => ({
      ...indexProps(blueprint, index),
      ...limitProps(blueprint, index.name, capacityOf),
    })),
    localSecondaryIndexes: localIndexes.map((index) => indexProps(blueprint, index)),
    replicas: sites.slice(1).map((site) => ({
      region: site.region,
      ...readsOf(null, site),
      globalSecondaryIndexOptions: Object.fromEntries(globalIndexes.map(({ name }) => [name, readsOf(name, site)])),
      tableClass: classOf(site, sites[0].tableClass),
    })),
    multiRegionConsistency: isStronglyConsistent ? named('dynamodb.MultiRegionConsistency.STRONG') : null,
    witnessRegion,
    dynamoStream: streamOf(blueprint),
    encryption: globalEncryption(blueprint),
    tableClass: classOf(sites[0], 'standard'),
    ...safetyProps(blueprint),
  };
}
