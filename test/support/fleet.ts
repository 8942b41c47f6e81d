// Scans of tables in any account and Region.
import { gzipSync } from 'node:zlib';
import { parseConfig } from '../../shared/config/schema.ts';
import { memberOf } from '../../shared/fleet/fleet.ts';
import { savedScan, scanInput } from '../../shared/fleet/saved-scan.ts';
import { adviseTable } from '../../shared/review/review-table.ts';
import { usage } from './advice.ts';
import { DAY, description, START_MS } from './builders.ts';

export const [PROD, STAGING] = ['111111111111', '022222222222'];

/** `rates` are the reads and writes a second, and `replicas` the same by Region. The rest describes the table. */
export function scanOf(name, options = {}) {
  const { account = PROD, region = 'us-east-1', rates = [0, 0], replicas = {}, days = 7, ...rest } = options;
  const { origin, unread, extra = [], recovery, statement, earlierUse, ...described } = rest;
  const { Table } = description(name, {
    TableArn: `arn:aws:dynamodb:${region}:${account}:table/${name}`,
    Replicas: Object.keys(replicas).map((RegionName) => ({ RegionName })),
    ...described,
  });
  return {
    region,
    span: { fromMs: START_MS, untilMs: START_MS + days * DAY },
    description: Table,
    scaling: { ScalableTargets: [], ScalingPolicies: [], ScheduledActions: [] },
    regions: Object.entries({ [region]: rates, ...replicas }).map(([where, [read, write]]) => ({
      region: where,
      metrics: [...usage(read, write, { minutes: days * 1440 }), ...extra],
      recovery,
      statement: statement && { account, region: where, ...statement },
    })),
    earlierUse,
    origin: origin && { accountName: null, profile: null, tags: null, ...origin },
    unread,
  };
}

export const scanFile = (...args) => gzipSync(JSON.stringify(savedScan(scanOf(...args))));

export function member(name, { config = {}, ...options } = {}) {
  const scan = scanOf(name, options);
  const input = scanInput(scan);
  return memberOf(adviseTable(input, parseConfig(config)).advice, input, scan.origin);
}
