// Takes a request apart into the items that it names, whether its values are marshalled or native.
import type { KeyRole, Target } from '../shared/model/probe-line.ts';
import { parseStatement } from './partiql.ts';

// biome-ignore lint/suspicious/noExplicitAny: the SDK's types would be a dependency, and callers can send anything.
export type Loose = Record<string, any>;

/** One item, query or statement of a request. */
export interface Part extends Target {
  /** The attributes that say where it lands. */
  values: Loose;
  role: KeyRole;
}

/** A table can be named by its ARN. */
export const tableName = (name: string): string =>
  name.startsWith('arn:') ? name.replace(/^.*?:table\/([^/]+).*/, '$1') : name;

const roleAmong = (values: Loose): KeyRole => (Object.keys(values).length === 1 ? 'partition' : 'key');

function itemPart(table: string, access: Part['access'], { Key, Item }: Loose): Part {
  return { table: tableName(table), access, values: Key ?? Item ?? {}, role: Key ? roleAmong(Key) : 'item' };
}

const EQUALITY = /([#:]?\w+)\s*=\s*([#:]?\w+)/g;

type Equality = { name: string; placeholder: string };

/** A service has few expressions, and sends each many times. */
const parsed = new Map<string, Equality[]>();

function equalitiesIn(expression: string): Equality[] {
  const known = parsed.get(expression);
  if (known) return known;
  if (parsed.size >= 50) parsed.clear();
  const pairs = Array.from(expression.matchAll(EQUALITY), ([, a, b]) =>
    a.startsWith(':') ? { name: b, placeholder: a } : { name: a, placeholder: b },
  );
  parsed.set(expression, pairs);
  return pairs;
}

/** A Scan has no key condition, and so no values. */
function searchPart(input: Loose): Part {
  const values: Loose = {};
  for (const { name, placeholder } of equalitiesIn(input.KeyConditionExpression ?? ''))
    values[input.ExpressionAttributeNames?.[name] ?? name] = input.ExpressionAttributeValues?.[placeholder];
  for (const name in input.KeyConditions) {
    const { ComparisonOperator, AttributeValueList } = input.KeyConditions[name];
    if (ComparisonOperator === 'EQ') values[name] = AttributeValueList?.[0];
  }
  return { table: tableName(input.TableName), index: input.IndexName, access: 'read', values, role: roleAmong(values) };
}

const single = (access: Part['access']) => (input: Loose) => [itemPart(input.TableName, access, input)];

const transaction = (access: Part['access']) => (input: Loose) =>
  input.TransactItems.map(({ Get, Put, Update, Delete, ConditionCheck }: Loose) => {
    const action = Get ?? Put ?? Update ?? Delete ?? ConditionCheck;
    return itemPart(action.TableName, access, action);
  });

const statementPart = ({ Statement, Parameters }: Loose): Part => parseStatement(Statement, Parameters ?? []);

/** For each call that consumes capacity. */
export const PARTS_OF: Record<string, (input: Loose) => Part[]> = {
  GetItem: single('read'),
  PutItem: single('write'),
  UpdateItem: single('write'),
  DeleteItem: single('write'),
  Query: (input) => [searchPart(input)],
  Scan: (input) => [searchPart(input)],
  BatchGetItem: ({ RequestItems }) =>
    Object.entries<Loose>(RequestItems).flatMap(([table, { Keys }]) =>
      Keys.map((Key: Loose) => itemPart(table, 'read', { Key })),
    ),
  BatchWriteItem: ({ RequestItems }) =>
    Object.entries<Loose[]>(RequestItems).flatMap(([table, writes]) =>
      writes.map(({ PutRequest, DeleteRequest }) => itemPart(table, 'write', PutRequest ?? DeleteRequest)),
    ),
  TransactGetItems: transaction('read'),
  TransactWriteItems: transaction('write'),
  ExecuteStatement: (input) => [statementPart(input)],
  BatchExecuteStatement: ({ Statements }) => Statements.map(statementPart),
  ExecuteTransaction: ({ TransactStatements }) => TransactStatements.map(statementPart),
};

/** A key's value as a stream record spells it. Undefined for what cannot be a key. */
export function keyText(given: unknown): string | undefined {
  const wrapped = given as Loose | undefined;
  // The document client's own class of number has a `value`.
  const value = wrapped?.S ?? wrapped?.N ?? wrapped?.B ?? (wrapped?.toAttributeValue ? wrapped.value : given);
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint') return `${value}`;
  return value instanceof Uint8Array || Buffer.isBuffer(value) ? Buffer.from(value).toString('base64') : undefined;
}
