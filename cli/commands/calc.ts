import { type Command, Option } from 'commander';
import { InputError } from '../../shared/base/errors.ts';
import {
  parseBytes,
  parseCount,
  parseDurationMs,
  parseRatePerSecond,
  parseShare,
} from '../../shared/base/quantities.ts';
import { InvalidItemError, type Item } from '../../shared/formulas/attribute.ts';
import { MAX_ITEM_BYTES } from '../../shared/formulas/item-size.ts';
import { pricesFor, type TableClass } from '../../shared/formulas/prices.ts';
import { aboveZero, configOption, jsonOption, parsedBy, tableOption, withExample } from '../options.ts';
import { readConfig } from '../read/config.ts';
import { readDescriptions } from '../read/descriptions.ts';
import { jsonDocuments } from '../read/json-files.ts';
import { print, printJson } from '../terminal/output.ts';
import {
  type Calculation,
  type CostFlags,
  costWorking,
  importWorking,
  itemWorking,
  partitionsWorking,
  readWorking,
  writeWorking,
} from '../terminal/workings.ts';

function parseItemBytes(text: string): number {
  const bytes = parseBytes(text);
  if (bytes > MAX_ITEM_BYTES) throw new InputError('An item holds at most 400 KB.');
  return bytes;
}

const isItem = (value: unknown): boolean => Object.values(value ?? {}).every((member) => typeof member === 'object');

function calcItem(flags: { table?: string[] }, path: string): Calculation {
  const [document, ...others] = jsonDocuments(path) as Record<string, unknown>[];
  if (others.length > 0 || Array.isArray(document.Items))
    throw new InputError(`${path}: it holds several items, and one is needed.`);
  // `get-item` wraps the item, but an attribute can be called Item too.
  const item = (
    document.Item && isItem(document.Item) && !('M' in (document.Item as object)) ? document.Item : document
  ) as Item;
  const tables = readDescriptions(flags.table ?? []);
  if (tables.length > 1) throw new InputError('--table describes several tables, and an item belongs to one.');
  try {
    return itemWorking(item, tables.at(0));
  } catch (error) {
    throw error instanceof InvalidItemError ? new InputError(`${path}: ${error.message}.`) : error;
  }
}

function calcCost(flags: CostFlags & { region?: string; tableClass: TableClass; config?: string }): Calculation {
  const { config } = readConfig(flags.config);
  return costWorking(flags, pricesFor(flags.region ?? config.region ?? 'us-east-1', flags.tableClass, config.prices));
}

export function addCalc(program: Command): void {
  const calc = withExample(
    program
      .command('calc')
      .summary('work out capacity units, partitions and costs')
      .description('Does capacity arithmetic, and shows each step.'),
    'calc write --rate 120/min --size 2KB',
  );
  const add = <Flags>(
    name: string,
    description: string,
    example: string,
    calculate: (flags: Flags, argument: string) => Calculation,
  ): Command => {
    const command = withExample(
      calc.command(name).summary(description).description(`Works out ${description}.`).addOption(jsonOption()),
      `calc ${name} ${example}`,
    );
    return command.action(() => {
      const { result, working } = calculate(command.opts() as Flags, command.args[0]);
      if (command.opts().json) printJson({ ...result, working });
      else print(working);
    });
  };
  const [rate, number] = [parsedBy(parseRatePerSecond), parsedBy(parseCount)];

  add('write', 'the write capacity for a rate and an item size', '--rate 120/min --size 2KB', writeWorking)
    .requiredOption('--rate <rate>', 'how many writes, such as 10 (a second) or 120/min', rate)
    .requiredOption('--size <size>', 'the size of an item, such as 2KB', parsedBy(parseItemBytes))
    .option('--transactional', 'the writes are in transactions');
  add('read', 'the read capacity for a rate and a size', '--rate 16 --size 12KB --consistency eventual', readWorking)
    .requiredOption('--rate <rate>', 'how many reads, such as 10 (a second) or 120/min', rate)
    .requiredOption('--size <size>', 'the size of an item, or of all that a query reads', parsedBy(parseBytes))
    .addOption(
      new Option('--consistency <kind>', 'the kind of read')
        .choices(['eventual', 'strong', 'transactional'])
        .default('strong'),
    );
  add(
    'partitions',
    'how many partitions a table is likely to have',
    '--rcu 6000 --wcu 2000 --size 50GB',
    partitionsWorking,
  )
    .option('--rcu <units>', 'read capacity', number, 0)
    .option('--wcu <units>', 'write capacity', number, 0)
    .option('--size <size>', 'the size of the table', parsedBy(parseBytes), 0);
  add('item', "an item's size and the units it costs", 'item.json --table table.json', calcItem)
    .argument('<file>', 'an item in DynamoDB JSON, or the output of get-item')
    .addOption(tableOption('adds what the item costs on each index'));
  add('cost', 'the monthly cost of steady traffic in both modes', '--reads 100 --writes 100', calcCost)
    .option('--reads <rate>', 'read units consumed, such as 100 (a second) or 2M/day', rate, 0)
    .option('--writes <rate>', 'write units consumed', rate, 0)
    .option('--rcu <units>', 'provisioned read capacity (default: from --utilisation)', number)
    .option('--wcu <units>', 'provisioned write capacity (default: from --utilisation)', number)
    .addOption(
      new Option('--utilisation <percent>', 'the share of capacity in use')
        .argParser(aboveZero(parseShare))
        .default(0.7, '70%'),
    )
    .option('--size <size>', 'the size of the table, for the cost of storage', parsedBy(parseBytes), 0)
    .option('--region <region>', 'the Region to price in (default: us-east-1)')
    .addOption(
      new Option('--table-class <class>', 'the table class')
        .choices(['standard', 'infrequent-access'])
        .default('standard'),
    )
    .addOption(configOption());
  add('import', "a bulk load's duration, or the capacity it needs", '--rows 2M --size 2KB --wcu 10', importWorking)
    .requiredOption('--rows <count>', 'how many items', aboveZero(parseCount))
    .option('--size <size>', 'the size of an item, such as 2KB', parsedBy(parseItemBytes))
    .addOption(
      new Option('--units <count>', 'the write units of an item, in place of --size')
        .argParser(aboveZero(parseCount))
        .conflicts('size'),
    )
    .option('--wcu <units>', 'the capacity that the load may use', aboveZero(parseCount))
    .addOption(
      new Option('--within <duration>', 'the time that it may take, in place of --wcu')
        .argParser(aboveZero(parseDurationMs))
        .conflicts('wcu'),
    );
}
