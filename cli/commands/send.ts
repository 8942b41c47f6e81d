import { InputError, messageOf } from '../../shared/base/errors.ts';
import { groupBy } from '../../shared/base/lists.ts';
import { plural } from '../../shared/base/text.ts';
import type { Config } from '../../shared/config/schema.ts';
import { alertNotice } from '../../shared/destinations/notices/alert.ts';
import { configuredDestinations, type Destination, sendNotice } from '../../shared/jobs/destinations.ts';
import type { Alert } from '../../shared/monitor/incident.ts';
import { destinationsOf, intoMessages } from '../../shared/monitor/routes.ts';
import { cliClients } from '../aws/session.ts';
import { warn } from '../terminal/output.ts';

export interface SendFlags {
  slackWebhook?: string;
  snsTopic?: string;
  profile?: string;
}

const PATIENCE_MS = 60_000;

/** Returns a function that delivers a replay's alerts along the configured routes, in the order of their times. */
export function replaySender(flags: SendFlags, config: Config): (alerts: readonly Alert[]) => Promise<void> {
  const url = flags.slackWebhook ?? process.env.TABLEWISE_SLACK_WEBHOOK;
  const topicArn = flags.snsTopic ?? process.env.TABLEWISE_SNS_TOPIC;
  // A trial aimed at an address of one's own must not also page the teams in the configuration.
  const given: Record<string, Destination> = {
    ...(url ? { slack: { type: 'slack', url } } : {}),
    ...(topicArn ? { sns: { type: 'sns', topicArn, format: 'json' } } : {}),
  };
  const isGiven = Object.keys(given).length > 0;
  const { destinations, defaults } = isGiven
    ? { destinations: given, defaults: Object.keys(given) }
    : configuredDestinations(config, {});
  if (Object.keys(destinations).length === 0) {
    throw new InputError(
      '--send needs a destination: --slack-webhook or TABLEWISE_SLACK_WEBHOOK, --sns-topic or TABLEWISE_SNS_TOPIC, or one in tablewise.yml.',
    );
  }
  const clients = cliClients({ profile: flags.profile, region: topicArn?.split(':')[3] || config.region });

  return async (alerts) => {
    const told = new Map<string, string[]>();
    const routed = alerts.map((alert) => {
      told.set(
        alert.incidentId,
        isGiven ? defaults : destinationsOf(alert, config, defaults, told.get(alert.incidentId) ?? []),
      );
      return { alert, to: told.get(alert.incidentId) ?? [] };
    });
    const failures: string[] = [];
    for (const [name, destination] of Object.entries(destinations)) {
      const ticks = groupBy(
        routed.filter(({ to }) => to.includes(name)),
        ({ alert }) => alert.atMs,
      );
      const messages = [...ticks.values()].flatMap((tick) => intoMessages(tick, config.alerts.stormTables));
      let sent = 0;
      try {
        for (const message of messages) {
          const notice = alertNotice(
            message.map(({ alert }) => alert),
            { isReplay: true, hasStream: () => false },
          );
          await sendNotice(clients, destination, notice, PATIENCE_MS);
          sent++;
        }
        warn(`Sent ${plural(sent, 'message')} to ${name}.`);
      } catch (error) {
        failures.push(`${name} took ${sent} of ${plural(messages.length, 'message')}: ${messageOf(error)}`);
      }
    }
    if (failures.length > 0) throw new InputError(`Delivery failed. ${failures.join(' ')}`);
  };
}
