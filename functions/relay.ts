import { CloudWatchClient } from '@aws-sdk/client-cloudwatch';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SNSClient } from '@aws-sdk/client-sns';
import { SQSClient } from '@aws-sdk/client-sqs';
import type { CloudWatchAlarmEvent, SQSEvent } from 'aws-lambda';
import { clientSettings, perRegion } from '../shared/aws/clients.ts';
import { relayAgain, relayAlarm } from '../shared/jobs/relay-alarm.ts';
import { lambda, parameterClient, type Surroundings } from './runtime.ts';

/** An alarm calls it directly. What a destination did not accept comes back through its queue. */
export const createHandler = (surroundings: Surroundings<'snsIn' | 'ssm' | 'sqs' | 'cloudWatch'>) =>
  lambda(
    surroundings,
    async (job, event: CloudWatchAlarmEvent | SQSEvent) => {
      if (!('Records' in event)) return relayAlarm(job, event);
      for (const { body } of event.Records) await relayAgain(job, JSON.parse(body));
    },
    { isLastResort: true, skipsTags: true },
  );

const settings = clientSettings(3000, 2);

export const handler = createHandler({
  clients: {
    dynamodb: new DynamoDBClient(settings),
    cloudWatch: new CloudWatchClient(settings),
    ssm: parameterClient(),
    snsIn: perRegion((region) => new SNSClient({ ...settings, region })),
    sqs: new SQSClient({ ...settings, useQueueUrlAsEndpoint: false }),
  },
});
