import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { clientSettings } from '../shared/aws/clients.ts';
import { type DescriptionCache, summariseStream, type WindowedStreamEvent } from '../shared/jobs/summarise-stream.ts';
import { lambda, parameterClient, type Surroundings } from './runtime.ts';

export function createHandler(surroundings: Surroundings<never>) {
  const descriptions: DescriptionCache = new Map();
  return lambda(surroundings, (job, event: WindowedStreamEvent) => summariseStream(job, event, descriptions));
}

export const handler = createHandler({
  clients: { dynamodb: new DynamoDBClient(clientSettings(3000, 4)), ssm: parameterClient() },
});
