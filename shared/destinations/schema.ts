// An entry of `alerts.destinations`: one kind's key with its address, and the KMS key that guards it.
import { kmsKey } from '../config/aws-names.ts';
import { section } from '../config/fields.ts';
import { pagerDuty } from './pagerduty/schema.ts';
import { slack } from './slack/schema.ts';
import { sns } from './sns/schema.ts';

const addresses = { slack: slack.optional(), sns: sns.optional(), pagerDuty: pagerDuty.optional() };

export type KindName = keyof typeof addresses;
export const KIND_NAMES = Object.keys(addresses) as KindName[];

export const destination = section({ kmsKey, ...addresses }).refine(
  (entry) => KIND_NAMES.filter((kind) => entry[kind]).length === 1,
  `give exactly one of "${KIND_NAMES.join('", "')}"`,
);
