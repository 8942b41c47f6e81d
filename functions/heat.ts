import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { clientSettings } from '../shared/aws/clients.ts';
import { foldHeat } from '../shared/jobs/fold-heat.ts';
import { lambda, parameterClient, type Surroundings } from './runtime.ts';

export const createHandler = (surroundings: Surroundings<never>) => lambda(surroundings, foldHeat);

export const handler = createHandler({
  clients: { dynamodb: new DynamoDBClient(clientSettings(4000, 2)), ssm: parameterClient() },
});
