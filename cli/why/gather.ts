// The reading that "why" does. Only the table's name is needed: whatever else fails is named, and the rest goes on.

import { rethrowIfFatal } from '../../shared/aws/clients.ts';
import { readSeries } from '../../shared/aws/cloudwatch.ts';
import { contributorsOf } from '../../shared/aws/contributors.ts';
import { consumersOf } from '../../shared/aws/mappings.ts';
import { readQuotas } from '../../shared/aws/quotas.ts';
import { tableScaling } from '../../shared/aws/table-scaling.ts';
import { describeTable, tagsOf } from '../../shared/aws/tables.ts';
import { InputError, messageOf } from '../../shared/base/errors.ts';
import { peakOf, unique } from '../../shared/base/lists.ts';
import type { Span } from '../../shared/base/time.ts';
import { DAY_MS, floorTo, MINUTE_MS } from '../../shared/base/time.ts';
import { isSharedLimit } from '../../shared/cause/explain.ts';
import type { Config } from '../../shared/config/schema.ts';
import { withTags } from '../../shared/config/tagged.ts';
import { LOOKBACK_MS } from '../../shared/evidence/assess.ts';
import { plannedFor } from '../../shared/evidence/plan.ts';
import { type Labeller, shortLabel } from '../../shared/heat/key-id.ts';
import { besideLabel, type LabelledView, redactedOnly } from '../../shared/heat/key-view.ts';
import type { SpendReading } from '../../shared/jobs/spend.ts';
import { readKnownTraffic, readSpend } from '../../shared/jobs/spend.ts';
import type { Finding } from '../../shared/model/finding.ts';
import type { Quotas } from '../../shared/model/quotas.ts';
import type { TableInfo } from '../../shared/model/table.ts';
import { withConsumers } from '../../shared/model/table.ts';
import { redactedWatch } from '../../shared/monitor/redaction.ts';
import { findingsUnder } from '../../shared/monitor/shown-keys.ts';
import type { TableWatch } from '../../shared/monitor/table-watch.ts';
import type { LoggedLines } from '../../shared/requests/logged.ts';
import { judge } from '../../shared/rules/rule.ts';
import { spendSpike } from '../../shared/rules/spend-spike.ts';
import { PAST_INCIDENTS, WATCHED } from '../../shared/store/collections.ts';
import { get, list } from '../../shared/store/state-table.ts';
import { type Answer, type Clues, couldHaveKey, LAG_MS, metricsFailure } from '../../shared/why/answer.ts';
import { COST, DESCRIPTION, HISTORY_MS, STACK } from '../../shared/why/result.ts';
import { stateTableOf } from '../aws/deployed.ts';
import { hiddenKeys, stackLabels } from '../aws/hidden-keys.ts';
import type { Session } from '../aws/session.ts';
import { localRedactor } from '../redact.ts';

export interface Inquiry {
  session: Session;
  name: string;
  /** The account, if the table was given by its ARN. */
  account: string | null;
  profile: string | null;
  stage: string;
  config: Config;
  /** Null unless `settleHiding` has found that the table's keys are to be hidden. */
  redact: Labeller | null;
  /** Puts the label of the stack's alerts beside a key, once `settleHiding` has found a stack that has labels. */
  keyView?: LabelledView;
  /** Why keys may be hidden or shown otherwise than the owner asked. */
  keyNotes: string[];
  allowsExtraReaders: boolean;
  /** How far back the answer reaches, if not a day, and whether the user asked for that. */
  coversMs?: number;
  isLookingBack?: boolean;
  /** What could not be read, by source. A source that answers later is taken out. */
  failures: Map<string, string>;
  /** Asked for at most once, however long the table is followed. */
  quotas?: Promise<Quotas | null>;
  spend?: { atMs: number; reading: Promise<SpendReading[]> };
  changes?: { line: string; atMs: number; reading: Promise<Clues['changes']> };
  logs?: { untilMs: number; reading: Promise<LoggedLines> };
}

const OTHER_METRICS = 'Some metrics of errors and lag';

// DescribeContributorInsights allows five calls a second.
const MAX_CONTRIBUTOR_CALLS = 4;

export async function attempt<T>({ failures }: Inquiry, source: string, reading: Promise<T>): Promise<T | undefined> {
  failures.delete(source);
  return reading.catch((error) => void failures.set(source, messageOf(error)));
}

/** The configuration, with those overrides that match the table by its tags. */
async function configFor(inquiry: Inquiry, info: TableInfo | null): Promise<Config> {
  const { session, config } = inquiry;
  if (!info?.arn || !config.overrides.some(({ tagged }) => tagged)) return config;
  const tags = await attempt(inquiry, 'The tags that overrides match', tagsOf(session.clients, info.arn));
  return tags ? withTags(config, new Map([[info.name, tags]])) : config;
}

/** The first line must not be an all-clear beside a failing consumer, and must not wait long for Lambda either. */
async function withItsConsumers(inquiry: Inquiry, info: TableInfo): Promise<TableInfo> {
  const listing = consumersOf(inquiry.session.clients, [info], AbortSignal.timeout(1500));
  return withConsumers(info, (await attempt(inquiry, "The stream's consumers", listing))?.get(info.name));
}

export class NoSuchTable extends InputError {}

/** The cost is judged by the hour, so a table that is followed is asked about it only now and then. */
async function askSpend(inquiry: Inquiry, info: TableInfo | null, config: Config, span: Span): Promise<Clues['spend']> {
  if (!info) return null;
  if (!inquiry.spend || span.untilMs - inquiry.spend.atMs > 3 * LOOKBACK_MS)
    inquiry.spend = { atMs: span.untilMs, reading: readSpend(inquiry.session.clients, [info], config, span) };
  const [{ spike = null, failure = '' } = {}] = await inquiry.spend.reading;
  if (failure) inquiry.failures.set(COST, failure);
  else inquiry.failures.delete(COST);
  return spike && judge(spendSpike, { table: info, span, config, spike, traffic: null })[0];
}

/** The same finding with its maximums, which take the table's whole history. */
export async function askCeiling(inquiry: Inquiry, { spend, info, config, span }: Clues): Promise<Clues['spend']> {
  if (!spend || !info || spend.facts.hasStopped) return spend;
  const traffic = await readKnownTraffic(inquiry.session.clients, info, (await inquiry.quotas) ?? null, Date.now());
  if (!traffic) inquiry.failures.set('The history that a maximum needs', 'CloudWatch did not give all of it.');
  return judge(spendSpike, {
    table: info,
    span: { ...span, untilMs: Date.now() },
    config,
    spike: spend.facts,
    traffic,
  })[0];
}

/** The description and the metrics up to the minute that is still filling: all that the cause needs. */
export async function firstClues(inquiry: Inquiry): Promise<Clues> {
  const { session, name, account, profile, failures } = inquiry;
  failures.delete(DESCRIPTION);
  const described = await describeTable(session.clients, name).catch((error) => {
    rethrowIfFatal(error);
    failures.set(DESCRIPTION, messageOf(error));
  });
  if (described === null)
    throw new NoSuchTable(`There is no table "${name}" in ${session.region}. Check --region and --profile.`);
  const info = described ? await withItsConsumers(inquiry, described.info) : null;
  if (account && info?.account && account !== info.account)
    throw new InputError(
      `That ARN is of account ${account}, but these credentials are of ${info.account}. Check --profile.`,
    );
  const untilMs = floorTo(Date.now(), MINUTE_MS) + MINUTE_MS;
  const sinceMs = floorTo(Date.now() - (inquiry.coversMs ?? DAY_MS), MINUTE_MS);
  const span = { fromMs: Math.max(untilMs - HISTORY_MS, Math.min(sinceMs, untilMs - 2 * LOOKBACK_MS)), untilMs };
  const queries = plannedFor('why', info).map((one) => ({ ...one, table: name }));
  const configured = configFor(inquiry, info);
  const [series, config, spend] = await Promise.all([
    readSeries(session.clients.cloudWatch, queries, { fromMs: Math.min(sinceMs, span.fromMs) - LOOKBACK_MS, untilMs }),
    configured,
    configured.then((own) => askSpend(inquiry, info, own, { fromMs: sinceMs, untilMs: Date.now() })),
  ]);
  const unread = series.get(name)?.find(({ failure }) => failure);
  failures.delete(OTHER_METRICS);
  if (unread && !metricsFailure({ metrics: series.get(name) ?? [] }))
    failures.set(OTHER_METRICS, `${unread.metric}: ${unread.failure}`);
  const table = { name, region: session.region, account: info?.account ?? null };
  return {
    table,
    profile,
    info,
    config,
    span,
    sinceMs,
    isLookingBack: inquiry.isLookingBack,
    spend,
    metrics: series.get(name) ?? [],
    scaling: null,
    quotas: null,
    contributors: [],
    stackHeat: [],
    stackFindings: [],
    streamHeat: [],
    keyView: inquiry.keyView,
  };
}

/** It comes before any reading of keys. Once they are hidden they stay so, even if a later reading fails. */
export async function settleHiding(inquiry: Inquiry, clues: Clues): Promise<void> {
  const { session, config, name, redact } = inquiry;
  if (redact) return;
  const stack = stateTableOf(inquiry.session, inquiry.stage);
  const [{ tables, notes }, labels] = await Promise.all([
    hiddenKeys(session.clients, stack, config, [{ name, arn: clues.info?.arn ?? null }]),
    stackLabels(stack),
  ]);
  inquiry.redact = tables.has(name) ? localRedactor(labels.redact) : null;
  inquiry.keyNotes = [...notes, ...labels.notes];
  if (labels.redact) inquiry.keyView = besideLabel(labels.redact);
  clues.keyView = inquiry.keyView;
}

async function storedWatch(inquiry: Inquiry): Promise<TableWatch | null> {
  const [state, { name, redact }] = [await stateTableOf(inquiry.session, inquiry.stage), inquiry];
  const watch = state && (await get(state, WATCHED, name));
  return watch && redact ? redactedWatch(watch, redact) : watch;
}

/** `isReading` is whether a deployed stack is up to date with the table's stream. */
export async function askStack(
  inquiry: Inquiry,
): Promise<Pick<Clues, 'stackHeat' | 'stackFindings' | 'streamedRate'> & { isReading: boolean }> {
  const watch = await attempt(inquiry, STACK, storedWatch(inquiry));
  const minutes = watch?.heat?.minutes ?? [];
  const recent = minutes.filter(({ minuteMs, isSilent }) => !isSilent && Date.now() - minuteMs <= LAG_MS);
  return {
    ...(recent.length > 1 && { streamedRate: peakOf(recent.map(({ units }) => units / 60)) }),
    stackHeat: minutes.flatMap(({ heat }) => heat),
    stackFindings: watch?.incident?.active ?? [],
    // A stream that is paused or lagging leaves silent minutes, which show nothing either way.
    isReading: recent.length > 0,
  };
}

/** What the stack found at the time. It keeps an incident for 30 days. */
export async function askStackOfPast(inquiry: Inquiry): Promise<Finding[]> {
  const read = async (): Promise<Finding[]> => {
    const [state, { name, redact }] = [await stateTableOf(inquiry.session, inquiry.stage), inquiry];
    if (!state) return [];
    const [{ bodies }, watch] = await Promise.all([list(state, PAST_INCIDENTS), get(state, WATCHED, name)]);
    const found = [watch?.incident, ...bodies].flatMap((one) => (one?.table.name === name ? one.evidence : []));
    return redact ? findingsUnder(found, redactedOnly(redact)) : found;
  };
  return (await attempt(inquiry, STACK, read())) ?? [];
}

/** A remedy must know of auto scaling, which would undo a plain update. */
export async function askScaling(inquiry: Inquiry, { info }: Clues, { findings }: Answer): Promise<Clues['scaling']> {
  const isShort = ({ cause }: Finding): boolean => cause === 'provisioned' || cause === 'index-backpressure';
  if (info?.mode !== 'provisioned' || !findings.some(isShort)) return null;
  return (await attempt(inquiry, 'Auto scaling', tableScaling(inquiry.session.clients, info))) ?? null;
}

/** Only a remedy needs them, and it can do without. */
export async function askQuotas(inquiry: Inquiry, { findings }: Answer): Promise<Clues['quotas']> {
  const { clients, region } = inquiry.session;
  if (findings.length > 0) inquiry.quotas ??= readQuotas(clients, region).catch(() => null);
  return inquiry.quotas ?? null;
}

export async function askContributors(
  inquiry: Inquiry,
  clues: Clues,
  { findings, throttling, symptom }: Answer,
): Promise<Clues['contributors']> {
  const { session, name, redact } = inquiry;
  const span = { fromMs: clues.span.untilMs - LOOKBACK_MS - MINUTE_MS, untilMs: clues.span.untilMs };
  if (clues.past) span.fromMs = Math.max(clues.past.fromMs, span.untilMs - DAY_MS);
  const isWanted = (one: Finding): boolean =>
    couldHaveKey(one) || (one === throttling && !!symptom && isSharedLimit(symptom));
  const indexes = unique(findings.filter((one) => isWanted(one) && !one.key).map(({ index }) => index));
  const ask = (index: string | null) =>
    attempt(
      inquiry,
      'Contributor Insights',
      contributorsOf(session.clients, { name, info: clues.info }, index, span, redact ?? shortLabel),
    );
  return (await Promise.all(indexes.slice(0, MAX_CONTRIBUTOR_CALLS).map(ask))).flatMap((one) => one ?? []);
}
