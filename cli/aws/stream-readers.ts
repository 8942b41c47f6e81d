// What deploy, doctor and init all need to know before a stream gets another reader.
import { listMappings } from '../../shared/aws/mappings.ts';
import { functionName } from '../../shared/model/stack.ts';
import type { TableInfo } from '../../shared/model/table.ts';
import type { CliClients } from './session.ts';

export interface Readers {
  /** The names of the other Lambda functions. Readers that are not Lambdas cannot be seen. */
  others: string[];
  isAlreadyOurs: boolean;
  /** Why one more would be too many, if it would. */
  objection: string | null;
}

export async function readersOf(
  clients: CliClients,
  info: TableInfo,
  streamArn: string,
  stage: string,
): Promise<Readers> {
  const mappings = await listMappings(clients, { EventSourceArn: streamArn });
  const names = mappings
    .filter(({ State }) => State !== 'Deleting')
    .map(({ FunctionArn = '' }) => FunctionArn.split(':')[6]);
  const others = names.filter((name) => name !== functionName(stage, 'stream'));
  const isGlobal = info.replicaRegions.length > 0;
  const limit = isGlobal ? "AWS advises one reader on a global table's stream" : 'a shard allows two readers';
  const objection =
    others.length >= (isGlobal ? 1 : 2)
      ? `the stream of ${info.name} is already read by ${others.join(' and ')}, and ${limit}`
      : null;
  return { others, isAlreadyOurs: others.length < names.length, objection };
}
