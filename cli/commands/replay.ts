import type { AdviceInput } from '../../shared/advice/lines.ts';
import { InputError } from '../../shared/base/errors.ts';
import { unique } from '../../shared/base/lists.ts';
import type { Config } from '../../shared/config/schema.ts';
import type { Origin } from '../../shared/fleet/member.ts';
import { UnknownRegionError } from '../../shared/formulas/prices.ts';
import { besideLabel } from '../../shared/heat/key-view.ts';
import { dataSpan } from '../../shared/model/metrics.ts';
import type { Recipient } from '../../shared/monitor/threads.ts';
import type { AdvisedSavings } from '../../shared/replay/recorded-waste.ts';
import type { Recording } from '../../shared/replay/recording.ts';
import { type ReplayMetrics, type ReplayResult, replay } from '../../shared/replay/replay.ts';
import { toldApart } from '../../shared/replay/told-apart.ts';
import { replayUnder } from '../../shared/replay/views.ts';
import { headlineBlock } from '../../shared/report/page.ts';
import { replayJson } from '../../shared/report/replay/json.ts';
import { replayPage } from '../../shared/report/replay/page.ts';
import { adviserFor } from '../advisor.ts';
import { type CommandSpec, group, option } from '../command.ts';
import { writeReport } from '../html/page.ts';
import {
  applyFailOn,
  type CommonFlags,
  METRIC_OPTIONS,
  type MetricFlags,
  REPORT_OPTIONS,
  repeated,
  tableOption,
} from '../options.ts';
import { readConfig } from '../read/config.ts';
import { readSettings } from '../read/descriptions.ts';
import type { FileMetrics } from '../read/metrics.ts';
import { readMetrics } from '../read/metrics.ts';
import { type RecordingInput, readRecordings } from '../read/recordings.ts';
import { localRedactor } from '../redact.ts';
import { printBlocks, printJson } from '../terminal/output.ts';
import { inputsOf } from './advise.ts';
import type { SendFlags } from './send.ts';

export interface ReplayFlags extends CommonFlags, MetricFlags, SendFlags, RecordingInput {
  send?: boolean;
}

interface Given {
  tables: FileMetrics[];
  scanned: (AdviceInput & { origin?: Origin })[];
  all: ReplayMetrics[];
}

async function metricsFor(recording: Recording, flags: ReplayFlags): Promise<Given> {
  const scanned: Given['scanned'] = [];
  const { tables, notes } = await readMetrics(flags.metrics ?? [], {
    ...flags,
    candidates: [
      ...recording.tables.map(({ ref, layout }) => ({
        name: ref.name,
        indexes: layout.indexes.map(({ schema }) => schema.name),
      })),
      ...recording.probed.tables
        .filter(({ ref }) => !recording.tables.some((table) => table.ref.name === ref.name))
        .map(({ ref, requests }) => ({
          name: ref.name,
          indexes: unique([...requests.values()].flatMap(({ index }) => index ?? [])),
        })),
    ],
    onSavedScan: (input, { origin }) => scanned.push({ ...input, origin }),
  });
  recording.notes.push(...notes);
  const replicas = scanned.flatMap(({ name, info, replicas: all }) =>
    all.map((replica) => ({ ...replica, name, account: info?.account })),
  );
  // A Region's own scan says more than another Region's scan of it.
  const own = [...tables, ...scanned];
  const isNew = ({ name, region }: ReplayMetrics, i: number): boolean =>
    ![...own, ...replicas.slice(0, i)].some((one) => one.name === name && one.region === region);
  return { tables, scanned, all: [...own, ...replicas.filter(isNew)] };
}

/** Takes the path that `advise` takes with the same files, so that the two agree to the cent. */
async function advisedSavings({ tables, scanned }: Given, config: Config): Promise<AdvisedSavings<ReplayMetrics>> {
  const advise = await adviserFor({}, config);
  const files = { settings: readSettings([]), defaultRegion: config.region ?? 'us-east-1' };
  return (given, info, designChanges) => {
    const exported = tables.filter(({ name, metrics }) => name === given.name && dataSpan(metrics));
    try {
      const inputs: Given['scanned'] =
        info && exported.length > 0 ? inputsOf(exported, {}, { ...files, descriptions: [info] }) : [];
      const input = [...scanned, ...inputs].find((one) =>
        [one, ...one.replicas].some(({ metrics }) => metrics === given.metrics),
      );
      const advice = input && advise.one({ ...input, designChanges }, input.origin).advice;
      return advice && advice.verdict !== 'undecided' ? advice.savings.filter(({ redesign }) => redesign) : null;
    } catch (error) {
      // Metrics that give no advice must not cost the recording its findings.
      if (error instanceof InputError || error instanceof UnknownRegionError) return null;
      throw error;
    }
  };
}

export async function replayFiles(
  paths: string[],
  flags: ReplayFlags,
  config: Config,
  recipientsOf?: (table: string) => Recipient[],
): Promise<ReplayResult> {
  const recording = await readRecordings(paths, config, { ...flags, readsProbeLines: true });
  const given = await metricsFor(recording, flags);
  return replay(recording, given.all, recipientsOf, await advisedSavings(given, config));
}

async function run(paths: string[], flags: ReplayFlags): Promise<void> {
  const { config } = readConfig(flags.config);
  // Before the reading, so that a missing destination does not cost a long wait.
  const redact = localRedactor();
  const sender = flags.send ? (await import('./send.ts')).replaySender(flags, config, redact) : undefined;
  const result = await replayFiles(paths, { ...flags, samplesWrites: true }, config, sender?.recipientsOf);
  // Labels are shown only where there is a message to match them with.
  const local = sender ? replayUnder(result, besideLabel(redact)) : result;
  const page = replayPage(toldApart(local, true), !!flags.html);
  if (flags.json) printJson(replayJson(toldApart(local, false)));
  else printBlocks(headlineBlock(page.headline), page.blocks);
  if (flags.html) writeReport(flags.html, { page });
  await sender?.send(result.tables.flatMap(({ routed }) => routed));
  applyFailOn(flags.failOn, result.findings, result.gaps.at(0));
}

export const REPLAY: CommandSpec = {
  name: 'replay',
  summary: 'find the hot keys and write waste in a recording',
  description:
    "Finds the hot keys in recorded stream events or the probe's logs, and shows the alerts that the deployed stack would have sent. It also prices the writes that another design would save.",
  argument: ['<input...>', 'recordings or logged events: files, folders, or - for standard input'],
  options: [
    tableOption(),
    option('--partition-key <name>', 'the partition key, if there is no --table'),
    option(
      '--metrics <file>',
      'CloudWatch metrics for the same time, in any form that advise reads; repeatable',
      repeated(String),
    ),
    REPORT_OPTIONS,
    group('Sending the alerts:', [
      option('--send', 'really send the alerts, marked as a replay'),
      option('--slack-webhook <url>', 'the Slack webhook (default: $TABLEWISE_SLACK_WEBHOOK)'),
      option('--sns-topic <arn>', 'the SNS topic (default: $TABLEWISE_SNS_TOPIC)'),
      option('--pagerduty-key <key>', 'the routing key of the PagerDuty service to page'),
      option('--profile <name>', 'the AWS profile to send with'),
    ]),
    METRIC_OPTIONS,
  ],
  examples: ['replay events.ndjson.gz --table table.json'],
  run,
};
