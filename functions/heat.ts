import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { clientSettings } from '../shared/aws/clients.ts';
import { foldHeat } from '../shared/jobs/fold-heat.ts';
import type { HeatRequest } from '../shared/monitor/stream-heat.ts';
import { publishHottest } from './hottest-metric.ts';
import { lambda, parameterClient, type Surroundings } from './runtime.ts';

export const createHandler = (surroundings: Surroundings<never>) =>
  lambda(surroundings, (job, request: HeatRequest) =>
    foldHeat(job, request, job.config.dashboard ? publishHottest : undefined),
  );

export const handler = createHandler({
  clients: { dynamodb: new DynamoDBClient(clientSettings(4000, 2)), ssm: parameterClient() },
});
