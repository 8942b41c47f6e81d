// Accounts whose money is in more than their throughput.
import { DAY, gsi } from '../support/builders.ts';
import { hourlyUse } from '../support/costs.ts';

export const GB = 1024 ** 3;

export function addTable({ account }, name, { rates = [0, 0], indexRates = {}, ageDays = 40, ...description }) {
  account.addTable(name, { CreationDateTime: new Date(Date.now() - ageDays * DAY), ...description });
  for (const [index, both] of [[null, rates], ...Object.entries(indexRates)])
    for (const [i, rate] of both.entries())
      account.cloudWatch.put(
        name,
        index,
        `Consumed${['Read', 'Write'][i]}CapacityUnits`,
        (atMs) => 60 * (typeof rate === 'function' ? rate(atMs) : rate) || null,
      );
}

export const sizedGsi = (name, gigabytes) => ({ ...gsi(name, 'a'), IndexSizeBytes: gigabytes * GB });
const daily = (atMs) => (atMs % DAY < 600_000 ? 50 : 0);

/** 8 TB with little traffic, 2 TB with an index that is never read and one that is read daily, and an idle 512 GB. */
export function heavyAccount(aws) {
  addTable(aws, 'events', { rates: [30, 25], TableSizeBytes: 8192 * GB });
  addTable(aws, 'orders', {
    rates: [900, 800],
    TableSizeBytes: 2048 * GB,
    gsis: [sizedGsi('by-legacy-id', 2048), sizedGsi('by-day', 2048)],
    indexRates: { 'by-legacy-id': [0, 800], 'by-day': [daily, 800] },
  });
  addTable(aws, 'old-exports', { TableSizeBytes: 512 * GB });
  aws.account.pitr = ['orders'];
  aws.account.backups = ['USER', 'USER', 'SYSTEM'].map((BackupType) => ({
    TableName: 'events',
    BackupType,
    BackupSizeBytes: 1000 * GB,
  }));
  aws.account.costs = [
    hourlyUse('WriteRequestUnits', { usd: 5.4 }),
    hourlyUse('ReadRequestUnits', { usd: 0.42 }),
    hourlyUse('TimedStorage-ByteHrs', { usd: 5 }),
    hourlyUse('USE1-TimedPITRStorage-ByteHrs', { usd: 0.55 }),
    hourlyUse('USE1-TimedBackupStorage-ByteHrs', { usd: 0.75 }),
    hourlyUse('USE1-ChangeDataCaptureUnits-Kinesis', { usd: 0.25 }),
    hourlyUse('WriteRequestUnits', { recordType: 'Credit', usd: -0.125 }),
  ];
}
