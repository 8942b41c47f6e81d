import { PublishCommand } from '@aws-sdk/client-sns';
import { hasName } from '../../aws/clients.ts';
import { messageOf } from '../../base/errors.ts';
import { type Destination, type DestinationKind, RefusedError, type SendingClients } from '../destination.ts';
import { type SnsFormat, snsMessage } from './render.ts';

export const snsTopic = (TopicArn: string, { snsIn }: SendingClients, format: SnsFormat = 'json'): Destination => ({
  async send({ notice }) {
    try {
      // A topic can be published to only from its own Region.
      await snsIn(TopicArn.split(':')[3]).send(new PublishCommand({ TopicArn, ...snsMessage(notice, format) }));
    } catch (error) {
      const isRefused = hasName(error, 'InvalidParameterException', 'InvalidParameterValueException');
      throw isRefused ? new RefusedError(messageOf(error)) : error;
    }
  },
});

export const sns: DestinationKind = {
  connect: snsTopic,
  rights: (topicArn, kmsKey) => [
    { actions: ['sns:Publish'], resource: topicArn },
    ...(kmsKey ? [{ actions: ['kms:Decrypt', 'kms:GenerateDataKey*'], resource: kmsKey }] : []),
  ],
  isSecret: false,
};
