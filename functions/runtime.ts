// What the handlers share: their settings, structured logs and the middy wrapper.
import { Logger } from '@aws-lambda-powertools/logger';
import { injectLambdaContext } from '@aws-lambda-powertools/logger/middleware';
import middy, { type MiddyfiedHandler } from '@middy/core';
import type { Context } from 'aws-lambda';
import type { Clients } from '../shared/aws/clients.ts';
import { messageOf } from '../shared/base/errors.ts';
import { parseConfig } from '../shared/config/schema.ts';
import type { Deployment, Job } from '../shared/jobs/stack.ts';

const logger = new Logger({ serviceName: 'tablewise' });

function deployed(): Deployment {
  // The bundler replaces this expression with the settings, which can outgrow the 4 KB of a Lambda's environment.
  const { document, streams } = JSON.parse(process.env.TABLEWISE_SETTINGS ?? '{"document":{},"streams":[]}');
  const { STATE_TABLE = '', ADVICE_QUEUE_URL = '', RELAY_QUEUE_URL = '', TOPIC_ARN, EMAIL_TOPIC_ARN } = process.env;
  const { STREAM_FUNCTION = '', HEAT_FUNCTION = '' } = process.env;
  return {
    config: parseConfig(document),
    streams,
    stateTable: STATE_TABLE,
    adviceQueueUrl: ADVICE_QUEUE_URL,
    relayQueueUrl: RELAY_QUEUE_URL,
    streamFunction: STREAM_FUNCTION,
    heatFunction: HEAT_FUNCTION,
    topicArn: TOPIC_ARN,
    emailTopicArn: EMAIL_TOPIC_ARN,
  };
}

/** What a handler takes from outside. A simulation supplies its own deployment and clock. */
export interface Surroundings<Names extends keyof Clients> {
  clients: Clients<Names | 'dynamodb'>;
  deployment?: Deployment;
  now?: () => number;
}

export function lambda<Names extends keyof Clients, Event, Result>(
  { clients, deployment, now = () => Date.now() }: Surroundings<Names>,
  run: (job: Job<Names>, event: Event) => Promise<Result>,
): MiddyfiedHandler<Event, Result, Error, Context> {
  let settings = deployment;
  const handle = (event: Event, context: Context): Promise<Result> => {
    settings ??= deployed();
    const state = { dynamodb: clients.dynamodb, name: settings.stateTable };
    const nowMs = now();
    const elapsedMs = (): number => now() - nowMs;
    return run({ ...settings, clients, state, nowMs, elapsedMs, runId: context.awsRequestId, log: logger }, event);
  };
  // Events hold item images, so they are never logged.
  return middy<Event, Result>(handle)
    .use(injectLambdaContext(logger, { logEvent: false }))
    .onError(({ error }) => {
      logger.error('The invocation failed', { reason: messageOf(error) });
    });
}
