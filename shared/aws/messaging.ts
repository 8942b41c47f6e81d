import { PublishCommand } from '@aws-sdk/client-sns';
import { GetParameterCommand } from '@aws-sdk/client-ssm';
import type { SnsMessage } from '../destinations/sns/render.ts';
import { type Clients, hasName } from './clients.ts';

/** A topic can be published to only from its own Region. */
export async function publish({ snsIn }: Clients<'snsIn'>, topicArn: string, message: SnsMessage): Promise<void> {
  await snsIn(topicArn.split(':')[3]).send(new PublishCommand({ TopicArn: topicArn, ...message }));
}

export async function readSecret({ ssm }: Clients<'ssm'>, name: string): Promise<string> {
  try {
    const { Parameter } = await ssm.send(new GetParameterCommand({ Name: name, WithDecryption: true }));
    return Parameter?.Value ?? '';
  } catch (error) {
    throw hasName(error, 'ParameterNotFound') ? new Error(`The SSM parameter ${name} does not exist.`) : error;
  }
}
