// The state table in memory. test/store/state-table.test.ts runs the same conditions on a real server.
const PAGE_BYTES = 1024 ** 2;

const failure = (name, message = name) => Object.assign(new Error(message), { name });

const sizes = new WeakMap();

function bytesOf(item = {}) {
  if (!sizes.has(item))
    sizes.set(
      item,
      Object.entries(item).reduce(
        (total, [name, value]) => total + name.length + (Object.values(value)[0]?.length ?? 1),
        0,
      ),
    );
  return sizes.get(item);
}

const numberOf = (value) => Number(value?.N);

const CONDITIONS = {
  'attribute_not_exists(pk)': (held) => !held,
  'NOT (formatVersion > :version)': (held, values) => !(numberOf(held?.formatVersion) > numberOf(values[':version'])),
  'holder = :holder': (held, values) => held?.holder?.S === values[':holder'].S,
  'NOT (untilMs BETWEEN :soonest AND :latest) OR holder = :holder': (held, values) =>
    !(
      numberOf(held?.untilMs) >= numberOf(values[':soonest']) && numberOf(held?.untilMs) <= numberOf(values[':latest'])
    ) || held.holder?.S === values[':holder'].S,
};

/** The position of the first item whose id is not before `id`. */
function positionOf(items, id) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].sk.S < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function createStateTable({ billed }) {
  const partitions = new Map();
  const partition = ({ S }) => partitions.get(S) ?? partitions.set(S, []).get(S);
  const billRead = (bytes, isConsistent) => {
    billed.readUnits += Math.max(1, Math.ceil(bytes / 4096)) * (isConsistent ? 1 : 0.5);
  };
  function locate({ pk, sk }) {
    const items = partition(pk);
    const at = positionOf(items, sk.S);
    return { items, at, held: items[at]?.sk.S === sk.S ? items[at] : undefined };
  }
  function write({ ConditionExpression, ExpressionAttributeValues }, key, ...added) {
    const { items, at, held } = locate(key);
    billed.writeUnits += Math.max(1, ...[held, ...added].map((item) => Math.ceil(bytesOf(item) / 1024)));
    if (ConditionExpression && !CONDITIONS[ConditionExpression](held, ExpressionAttributeValues))
      throw failure('ConditionalCheckFailedException');
    items.splice(at, held ? 1 : 0, ...added);
  }
  const calls = {
    PutItem(input) {
      if (bytesOf(input.Item) > 409_600) throw failure('ValidationException', 'Item size has exceeded the maximum');
      write(input, input.Item, input.Item);
    },
    DeleteItem: (input) => write(input, input.Key),
    GetItem({ Key, ConsistentRead }) {
      const { held } = locate(Key);
      billRead(bytesOf(held), ConsistentRead);
      return { Item: held };
    },
    Query({ ExpressionAttributeValues: values, ExclusiveStartKey, ConsistentRead }) {
      const items = partition(values[':pk']);
      const isInRange = (item) => item && (!values[':to'] || item.sk.S <= values[':to'].S);
      const Items = [];
      let [at, bytes] = [
        positionOf(items, ExclusiveStartKey ? `${ExclusiveStartKey.sk.S}\0` : (values[':from']?.S ?? '')),
        0,
      ];
      for (; isInRange(items[at]) && bytes < PAGE_BYTES; at++) {
        Items.push(items[at]);
        bytes += bytesOf(items[at]);
      }
      billRead(bytes, ConsistentRead);
      const { pk, sk } = Items.at(-1) ?? {};
      return { Items, LastEvaluatedKey: bytes >= PAGE_BYTES ? { pk, sk } : undefined };
    },
  };
  return { calls, items: () => [...partitions.values()].flat() };
}
