// All that a scan reads of one table, once it has been found.

import pMap from 'p-map';
import { DAY_MS } from '../../shared/base/time.ts';
import type { TableScan } from '../../shared/fleet/saved-scan.ts';
import { readEarlierUse } from '../../shared/jobs/earlier-use.ts';
import { withHealth } from '../../shared/jobs/health.ts';
import { readHistory } from '../../shared/jobs/history.ts';
import type { CostReader } from './costs.ts';
import type { FoundTable } from './discover.ts';
import { settingsIn } from './discover.ts';

const FULL_HISTORY_DAYS = 63;

export interface TableRead {
  scan: TableScan;
  metricsRequested: number;
}

export async function readTable(found: FoundTable, days: number, costs: CostReader): Promise<TableRead> {
  const { place, info, reply, tags } = found;
  const { clients, region, accountName, profile } = place;
  const history = await withHealth(clients, info, await readHistory(clients, info, region, Date.now(), days * DAY_MS));
  const [{ scaling, ...own }, ...replicas] = await pMap(history.regions, async (one) => ({
    ...one,
    ...settingsIn(found, one.region),
    ...(await costs.read(found, one.region)),
  }));
  // Someone who asks for a shorter history is not charged for a longer one.
  const earlier =
    days < FULL_HISTORY_DAYS
      ? { earlierUse: [], metricsRequested: 0 }
      : await readEarlierUse(clients.cloudWatchIn(region), info, own.metrics, history.span);
  return {
    scan: {
      ...{ region, span: history.span, regions: [own, ...replicas], earlierUse: earlier.earlierUse },
      ...{ description: reply, consumers: info.consumers, scaling, origin: { accountName, profile, tags } },
    },
    metricsRequested: history.metricsRequested + earlier.metricsRequested,
  };
}
