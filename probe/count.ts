// Enters a call's reply, or its failure, in a tally.
import { createHash } from 'node:crypto';
import type { Target } from '../shared/model/probe-line.ts';
import { keyText, type Loose, PARTS_OF, type Part, tableName } from './parts.ts';
import { addKey, type Row, rowOf, type Tally } from './tally.ts';

export interface ProbedCall {
  operation: string;
  input: Loose;
  keys: readonly string[];
}

const THROTTLED = /^(ProvisionedThroughputExceeded|Throttling|RequestLimitExceeded)/;
const MAX_VALUE_LENGTH = 128;

/** A key can be 2 KB long. The hash keeps apart those that begin alike. */
const shortened = (value: string): string =>
  value.length <= MAX_VALUE_LENGTH
    ? value
    : `${value.slice(0, 100)}…${createHash('sha256').update(value).digest('hex').slice(0, 16)}`;

function roughBytes(value: unknown, depth = 0): number {
  if (typeof value === 'string') return value.length;
  if (ArrayBuffer.isView(value)) return value.byteLength;
  if (typeof value !== 'object' || value === null || depth > 64) return 4;
  const inner = value instanceof Set || value instanceof Map ? [...value.values()] : Object.values(value);
  return inner.reduce((bytes: number, one) => bytes + 4 + roughBytes(one, depth + 1), 0);
}

function countValues(tally: Tally, keys: readonly string[], part: Part, target: Target, units: number): void {
  for (const attribute of keys) {
    const text = keyText(part.values[attribute]);
    if (text !== undefined) addKey(tally, target, attribute, part.role, shortened(text), units);
  }
}

/** A part, with its item if the request or the reply shows that. */
type Served = Part & { item?: Loose };

/** DynamoDB gives one figure for all of a table's items in a call. It is shared out by their sizes. */
function countKeys(tally: Tally, keys: readonly string[], parts: Served[], target: Target, units: number): void {
  const blockBytes = target.access === 'read' ? 4096 : 1024;
  const isEven = parts.length === 1 || units <= parts.length / (target.access === 'read' ? 2 : 1);
  const weights = parts.map(({ item, values }) =>
    isEven ? 1 : Math.ceil(roughBytes(item ?? values) / blockBytes) || 1,
  );
  const total = weights.reduce((a, b) => a + b, 0);
  for (const [i, part] of parts.entries()) countValues(tally, keys, part, target, (units * weights[i]) / total);
}

/** A transaction and a batch of statements give a code for each part. Returns whether the part was served. */
function countCode(tally: Tally, operation: string, part: Part, code: string | undefined): boolean {
  if (code === undefined) return true;
  if (THROTTLED.test(code)) rowOf(tally, part, operation).throttles++;
  if (code.startsWith('ConditionalCheckFailed')) rowOf(tally, part, operation).failedConditions++;
  return false;
}

function servedParts(tally: Tally, { operation, keys }: ProbedCall, parts: Served[], output: Loose): Served[] {
  const { Responses, UnprocessedKeys, UnprocessedItems } = output;
  if (Array.isArray(Responses))
    return parts
      .map((part, i) => ({ ...part, item: Responses[i]?.Item }))
      .filter((part, i) => countCode(tally, operation, part, Responses[i]?.Error?.Code));
  if (!Responses && !UnprocessedKeys && !UnprocessedItems) return parts;
  // The other batches answer in any order, so their items are matched by the named attributes.
  const idOf = (table: string, values: Loose): string => `${table} ${keys.map((name) => keyText(values[name]))}`;
  const refused = new Map<string, number>();
  for (const part of PARTS_OF[operation]({ RequestItems: UnprocessedKeys ?? UnprocessedItems ?? {} })) {
    const id = idOf(part.table, part.values);
    rowOf(tally, part, operation).throttles++;
    refused.set(id, (refused.get(id) ?? 0) + 1);
  }
  const items = new Map<string, Loose>();
  for (const table in Responses) {
    const names = keys.filter(
      (name) => parts.find((part) => part.table === tableName(table))?.values[name] !== undefined,
    );
    for (const item of names.length > 0 ? Responses[table] : [])
      items.set(idOf(tableName(table), Object.fromEntries(names.map((name) => [name, item[name]]))), item);
  }
  return parts.filter((part) => {
    const id = idOf(part.table, part.values);
    const left = refused.get(id) ?? 0;
    if (left > 0) refused.set(id, left - 1);
    part.item = items.get(id);
    return left === 0;
  });
}

function countUnits(
  tally: Tally,
  call: ProbedCall,
  parts: Part[],
  served: Served[],
  consumed: Loose,
  called: Set<object>,
): void {
  const { CapacityUnits = 0, ReadCapacityUnits, Table, LocalSecondaryIndexes, GlobalSecondaryIndexes } = consumed;
  const table = consumed.TableName ? tableName(consumed.TableName) : parts[0].table;
  const own = served.filter((part) => part.table === table);
  // A transaction that is sent again with its token only reads.
  const access = ReadCapacityUnits && ReadCapacityUnits === CapacityUnits ? 'read' : parts[0].access;
  const charge = (index: string | null | undefined, units: number): Loose => {
    const row = rowOf(tally, { table, index, access }, call.operation);
    row.units += units;
    called.add(row);
    return row;
  };
  let [rest, globalUnits] = [CapacityUnits, 0];
  for (const indexes of [LocalSecondaryIndexes, GlobalSecondaryIndexes])
    for (const index in indexes) {
      const units = indexes[index].CapacityUnits ?? 0;
      if (units === 0) continue;
      const row = charge(index, units);
      rest -= units;
      if (indexes === LocalSecondaryIndexes) row.isLocal = true;
      else globalUnits += units;
    }
  const asked = own[0]?.index;
  const isSplit = !!(Table || LocalSecondaryIndexes || GlobalSecondaryIndexes);
  if (rest > 0) charge(isSplit ? null : asked, rest);
  // An LSI shares the partitions of its table.
  const index = asked && !LocalSecondaryIndexes?.[asked] ? asked : null;
  const units = index ? CapacityUnits : CapacityUnits - globalUnits;
  if (units > 0 && call.keys.length > 0) countKeys(tally, call.keys, own, { table, index, access }, units);
}

/** Most calls have one part and touch no index, and the general way costs them three times as much. */
const isPlain = ({ ConsumedCapacity: consumed }: Loose): boolean =>
  consumed?.CapacityUnits > 0 && !consumed.GlobalSecondaryIndexes && !consumed.LocalSecondaryIndexes;

function countItems(row: Row, { ScannedCount = 0, Count = 0 }: Loose): void {
  row.itemsScanned += ScannedCount;
  row.itemsReturned += Count;
}

/** Once for each call, after any retries. One that failed has no output. */
export function countCall(tally: Tally, call: ProbedCall, output?: Loose): void {
  const { operation, input } = call;
  const parts = PARTS_OF[operation](input);
  if (output && parts.length === 1 && isPlain(output)) {
    const row = rowOf(tally, parts[0], operation);
    countItems(row, output);
    row.calls++;
    row.units += output.ConsumedCapacity.CapacityUnits;
    countValues(tally, call.keys, parts[0], parts[0], output.ConsumedCapacity.CapacityUnits);
    return;
  }
  if (output?.ScannedCount) countItems(rowOf(tally, parts[0], operation), output);
  const called = new Set(parts.map((part) => rowOf(tally, part, operation)));
  if (output) {
    const served = servedParts(tally, call, parts, output);
    const { ConsumedCapacity = [] } = output;
    for (const consumed of Array.isArray(ConsumedCapacity) ? ConsumedCapacity : [ConsumedCapacity])
      countUnits(tally, call, parts, served, consumed, called);
  }
  for (const row of called) row.calls++;
}

/** Once for each attempt that fails, even if a retry then succeeds. */
export function countFailure(tally: Tally, { operation, input }: ProbedCall, error: Loose): void {
  const reasons: Loose[] = error.ThrottlingReasons ?? error.throttlingReasons ?? [];
  const resources = reasons.map(({ resource }) => /:table\/([^/]+)(?:\/index\/(.+))?/.exec(resource) ?? []);
  for (const [i, part] of PARTS_OF[operation](input).entries()) {
    // A write is refused when a GSI that it would change has no capacity left.
    const index = part.index ?? resources.find(([, table]) => table === part.table)?.[2];
    const code = error.CancellationReasons ? error.CancellationReasons[i]?.Code : error.name;
    countCode(tally, operation, { ...part, index }, code);
  }
}
