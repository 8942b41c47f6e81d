// What the handlers share: their settings, structured logs and the middy wrapper.
import { Logger } from '@aws-lambda-powertools/logger';
import { injectLambdaContext } from '@aws-lambda-powertools/logger/middleware';
import { SSMClient } from '@aws-sdk/client-ssm';
import middy, { type MiddyfiedHandler } from '@middy/core';
import type { Context } from 'aws-lambda';
import { type Clients, clientSettings } from '../shared/aws/clients.ts';
import { messageOf } from '../shared/base/errors.ts';
import type { Config } from '../shared/config/schema.ts';
import { type ConfigRole, type ConfigSource, configReader, type InForce } from '../shared/jobs/live-config.ts';
import { type Deployment, type Job, stackPlaceOf } from '../shared/jobs/stack.ts';
import { tagApplier } from '../shared/jobs/table-tags.ts';
import { configPartName } from '../shared/model/stack.ts';

/** A little under a minute, so that each watch run sees a change of the configuration. */
const FRESH_MS = 50_000;

const logger = new Logger({ serviceName: 'tablewise' });

/** With where to read the configuration, or in a simulation the configuration itself. */
type Deployed = Deployment & { config: ConfigSource | Config };

function deployed(): Deployed {
  const { STATE_TABLE = '', ADVICE_QUEUE_URL = '', RELAY_QUEUE_URL = '', TOPIC_ARN, EMAIL_TOPIC_ARN } = process.env;
  const { STREAM_FUNCTION = '', HEAT_FUNCTION = '', SLACK_PARAMETER, CENTRAL_TOPIC_ARN } = process.env;
  const { CONFIG_PARAMETER = '', CONFIG_PARTS = '1' } = process.env;
  return {
    config: {
      parameters: Array.from({ length: Number(CONFIG_PARTS) }, (_, i) => configPartName(CONFIG_PARAMETER, i)),
      alerts: {
        ...(SLACK_PARAMETER ? { slackParameter: SLACK_PARAMETER } : {}),
        ...(CENTRAL_TOPIC_ARN ? { centralTopic: CENTRAL_TOPIC_ARN } : {}),
      },
      hasEmail: !!EMAIL_TOPIC_ARN,
    },
    stateTable: STATE_TABLE,
    adviceQueueUrl: ADVICE_QUEUE_URL,
    relayQueueUrl: RELAY_QUEUE_URL,
    streamFunction: STREAM_FUNCTION,
    heatFunction: HEAT_FUNCTION,
    topicArn: TOPIC_ARN,
    emailTopicArn: EMAIL_TOPIC_ARN || undefined,
  };
}

/** What a handler takes from outside. A simulation supplies its own deployment and clock. */
export interface Surroundings<Names extends keyof Clients> {
  clients: Clients<Names | 'dynamodb' | 'ssm'>;
  deployment?: Deployed;
  now?: () => number;
}

export function lambda<Names extends keyof Clients, Event, Result>(
  { clients, deployment = deployed(), now = () => Date.now() }: Surroundings<Names>,
  run: (job: Job<Names>, event: Event) => Promise<Result>,
  role: ConfigRole = {},
): MiddyfiedHandler<Event, Result, Error, Context> {
  const readConfig = 'parameters' in deployment.config ? configReader(deployment.config, role) : null;
  const applyTags = tagApplier();
  let cached: { inForce: InForce; atMs: number } | undefined;
  const handle = async (event: Event, context: Context): Promise<Result> => {
    const state = { dynamodb: clients.dynamodb, name: deployment.stateTable, region: stackPlaceOf(deployment).region };
    const nowMs = now();
    const elapsedMs = (): number => now() - nowMs;
    if (!readConfig || !cached || Math.abs(nowMs - cached.atMs) >= FRESH_MS) {
      const read = readConfig ? await readConfig({ clients, state, nowMs }) : { config: deployment.config as Config };
      cached = { inForce: role.skipsTags ? read : await applyTags(read, state), atMs: nowMs };
    }
    const runId = context.awsRequestId;
    return run({ ...deployment, ...cached.inForce, clients, state, nowMs, elapsedMs, runId, log: logger }, event);
  };
  // Events hold item images, so they are never logged.
  return middy<Event, Result>(handle)
    .use(injectLambdaContext(logger, { logEvent: false }))
    .onError(({ error }) => {
      logger.error('The invocation failed', { reason: messageOf(error) });
    });
}

/** Every run begins by reading the configuration, and has the last good one if SSM is slow. */
export const parameterClient = (): SSMClient => new SSMClient(clientSettings(2000, 2));
