import { readSecret } from '../../aws/parameters.ts';
import { type Destination, type DestinationKind, secretRights } from '../destination.ts';
import { postJson, secureUrl } from '../http.ts';
import { slackMessage } from './render.ts';

export const checkWebhook = (address: string): URL => secureUrl(address, 'The Slack webhook');

export const slackWebhook = (address: string): Destination => ({
  send: async ({ notice }, patienceMs) => postJson('Slack', checkWebhook(address), slackMessage(notice), patienceMs),
});

export const slack: DestinationKind = {
  connect: (parameter, clients) => ({
    send: async (message, patienceMs) => slackWebhook(await readSecret(clients, parameter)).send(message, patienceMs),
  }),
  rights: secretRights,
  isSecret: true,
};
