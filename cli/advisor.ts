// What `advise` and `scan` share: their options, the advisor, and the report.

import { deserialize, serialize } from 'node:v8';
import { deflateSync, inflateSync } from 'node:zlib';
import { NOTHING_PREPAID } from '../shared/advice/charges.ts';
import type { AdviceInput } from '../shared/advice/lines.ts';
import { InputError } from '../shared/base/errors.ts';
import { parseMultiple, parseShare, parseTargetPercent } from '../shared/base/quantities.ts';
import { sentences, someOf } from '../shared/base/text.ts';
import { HOUR_MS, shortTime } from '../shared/base/time.ts';
import type { Config } from '../shared/config/schema.ts';
import { matchesAny } from '../shared/config/table-settings.ts';
import { configFor } from '../shared/config/tagged.ts';
import { doubtAbout, type FleetContext, fleetOf, memberOf, type ReportedMember } from '../shared/fleet/fleet.ts';
import { type Origin, unreadNote } from '../shared/fleet/member.ts';
import type { Prepayer } from '../shared/fleet/prepaid.ts';
import { isPrepaid, withinPrepaid } from '../shared/fleet/prepaid.ts';
import type { ModeSwitch, SwitchRule } from '../shared/formulas/switch-rule.ts';
import type { Headroom } from '../shared/model/bill.ts';
import { savedUsd } from '../shared/model/saving.ts';
import { adviceReport } from '../shared/report/fleet.ts';
import { measuredThrottles } from '../shared/review/measured-throttles.ts';
import type { Advised } from '../shared/review/review-table.ts';
import { group, option } from './command.ts';
import { EVENT_OPTIONS, type EventFlags, eventOfFlags, requireAhead, strayEventNotes } from './event-flags.ts';
import { fleetCsv } from './fleet/csv.ts';
import { PAYER_OPTIONS, type PayerFlags } from './fleet/options.ts';
import { writeReport } from './html/page.ts';
import { applyFailOn, type CommonFlags, parseTimeMs, REPORT_OPTIONS, repeated } from './options.ts';
import { readBaselines } from './read/baseline.ts';
import { readRecorded } from './recorded.ts';
import { printBlocks, printJson, startProgress, warn } from './terminal/output.ts';
import { type AdviceTask, adviseEach, adviseOn } from './threads/review-pool.ts';
import { writeWhole } from './write-file.ts';

/** The flags that `advise` and `scan` share. */
export interface AdviceFlags extends CommonFlags, EventFlags, PayerFlags {
  baseline?: string;
  recording?: string[];
  /** The descriptions that `advise` was given. */
  table?: string[];
  switchRule?: SwitchRule;
  throttleBudget?: number;
  switched?: (ModeSwitch & { table?: string })[];
  maxTarget?: number;
  survive?: number;
  keepMaximum?: boolean;
  useSchedule?: boolean;
  only?: string[];
  all?: boolean;
  working?: boolean;
}

export interface ConfiguredMember extends ReportedMember, Prepayer<ConfiguredMember> {
  /** The configuration under which it was advised. */
  config: Config;
}

function parseSwitch(text: string): ModeSwitch & { table?: string } {
  const [, table, to = 'on-demand', time] = /^(?:([\w.-]+)=)?(?:(on-demand|provisioned)@)?(.*)$/s.exec(
    text,
  ) as RegExpExecArray;
  return { table, to: to as ModeSwitch['to'], atMs: parseTimeMs(time) };
}

const RISK_OPTIONS = group('How much risk a plan may take:', [
  option('--throttle-budget <percent>', 'the share of requests that may be throttled (default: 0.1%)', parseShare),
  option('--max-target <percent>', 'the highest auto scaling target (default: 70%)', parseTargetPercent),
  option('--survive <multiple>', 'the sudden surge that it must serve (default: 1.5x)', parseMultiple),
  option('--keep-maximum', "never raise a table's present maximum, even if its traffic needs more"),
  option('--no-keep-maximum', 'lift each maximum to the table quota'),
  option('--use-schedule', 'allow a minimum that changes with the time of day, where that is cheaper'),
]);

const SWITCH_OPTIONS = group('Switching between on-demand and provisioned:', [
  option('--switch-rule <rule>', 'how often a table may switch; once-daily unless you set it', ['once-daily', 'aws']),
  option(
    '--switched <switch>',
    'an earlier switch, such as orders=provisioned@2026-11-02T09:00Z, or just the time of a switch to on-demand; repeatable',
    repeated(parseSwitch),
  ),
]);

export const ADVICE_OPTIONS = [
  option('--only <pattern>', 'advise only the tables that match; repeatable', repeated(String)),
  option('--working', 'also show the detailed figures, the method, the prices and every form of the change'),
  option('--all', 'show the working and commands of every table, however many there are'),
  option('--baseline <folder>', 'show what has been saved since this earlier "scan --save"'),
  option(
    '--recording <file>',
    'a file from "tablewise record", to price write waste and find the keys that an event would make too hot; repeatable',
    repeated(String),
  ),
  ...[PAYER_OPTIONS, REPORT_OPTIONS, EVENT_OPTIONS, RISK_OPTIONS, SWITCH_OPTIONS].flat(),
];

export interface Adviser {
  one: (input: AdviceInput, origin?: Origin) => ConfiguredMember;
  all: (inputs: readonly AdviceInput[]) => Promise<ConfiguredMember[]>;
  /** To be asked for once every table has been advised. */
  notes: () => string[];
}

/** Returns the advisor, with the flags laid over the configuration. */
export async function adviserFor(flags: AdviceFlags, config: Config): Promise<Adviser> {
  const { switchRule = config.advice.switchRule, throttleBudget, maxTarget, survive, keepMaximum, useSchedule } = flags;
  const ofFlags = { tables: ['**'], thresholds: {}, throttleBudget, maxTarget, survive, keepMaximum, useSchedule };
  const overrides = [...config.overrides, ofFlags];
  const stated = { ...config, overrides, advice: { ...config.advice, switchRule } };
  const event = eventOfFlags(flags);
  // The event of the flags is the one that was asked about. Of the others, those that are over are still left out.
  const effectiveAt = (nowMs: number): Config =>
    event ? { ...stated, events: [...config.events.filter(({ untilMs }) => untilMs <= nowMs), event] } : stated;
  const recorded = await readRecorded(flags.recording ?? [], config, flags);
  const baselinesOf =
    flags.baseline === undefined
      ? () => []
      : await readBaselines(flags.baseline, stated, (table) => isWanted(flags, table));
  function taskOf(input: AdviceInput, origin?: Origin): AdviceTask {
    const switches = (flags.switched ?? []).filter(({ table = input.name }) => table === input.name);
    const future = switches.find(({ atMs }) => atMs > input.span.untilMs + HOUR_MS);
    if (future)
      throw new InputError(
        `--switched ${shortTime(future.atMs)} is after the metrics end, at ${shortTime(input.span.untilMs)}. Give the present time with --now.`,
      );
    if (event) requireAhead(event, input.span.untilMs);
    return [
      { ...input, switches, tags: origin?.tags, ...recorded.of(input) },
      configFor(effectiveAt(input.span.untilMs), input.name, origin?.tags),
      { wantsCharts: flags.html !== undefined, baselines: baselinesOf(input) },
    ];
  }
  function advised([input, effective, options]: AdviceTask, result: Advised, origin?: Origin): ConfiguredMember {
    const { advice, charts, outlay } = result;
    const hasTagRules = config.overrides.some(({ tagged }) => tagged && matchesAny(tagged.tables, input.name));
    const warnings = sentences(
      flags.baseline !== undefined && !options?.baselines?.length && 'The baseline has no usable scan of this table.',
      hasTagRules && !origin?.tags && 'Its tags are unknown, so the overrides that match tags were not applied.',
      advice.warnings,
    );
    const throttles = measuredThrottles(advice, input.metrics, input.replicas);
    return { ...memberOf({ ...advice, warnings }, input, origin), charts, throttles, outlay, config: effective };
  }
  function adviseNow(input: AdviceInput, origin?: Origin): ConfiguredMember {
    const task = taskOf(input, origin);
    return advised(task, adviseOn(task), origin);
  }
  /** A whole fleet's metrics are too large to hold as they are. */
  const adviseLater = (packed: Buffer, origin?: Origin) => (headroom: Headroom) =>
    adviseNow({ ...deserialize(inflateSync(packed)), headroom }, origin);
  return {
    notes: recorded.notes,
    one(input, origin) {
      if (!input.headroom || !isPrepaid(input.headroom)) return adviseNow(input, origin);
      // How much of a commitment is spare is known only once every table has been advised.
      const within = adviseLater(deflateSync(serialize(input), { level: 1 }), origin);
      return { ...adviseNow({ ...input, headroom: NOTHING_PREPAID }, origin), within };
    },
    async all(inputs) {
      const tasks = inputs.map((input) => taskOf(input));
      const progress = startProgress();
      const onStart = (i: number): void => progress.show(() => `Advising: table ${i + 1} of ${tasks.length}`);
      const results = await adviseEach(tasks, onStart).finally(progress.end);
      return tasks.map((task, i) => advised(task, results[i]));
    },
  };
}

export const isWanted = ({ only }: AdviceFlags, table: string): boolean => !only || matchesAny(only, table);

/** A misspelt name beside a right one would leave its table unjudged in silence. A wildcard may well match nothing. */
const unmatchedNames = ({ only = [] }: AdviceFlags, names: string[], { unread = [] }: FleetContext): string[] =>
  only
    .filter((name) => /^[\w.-]+$/.test(name) && !names.includes(name) && !unread.some(({ table }) => table === name))
    .map((name) => `--only names ${name}, which is not among the tables.`);

export interface ReportContext extends FleetContext {
  extra?: object;
  /** Tables that --only leaves out, but which share a commitment with the others. */
  rivals?: readonly ConfiguredMember[];
}

/** Prints the advice. `extra` goes into the JSON, whose tables are in the order of their savings. */
export function reportAdvice(
  advised: ConfiguredMember[],
  given: string[],
  flags: AdviceFlags,
  { extra = {}, rivals = [], ...around }: ReportContext = {},
): void {
  const names = advised.map(({ advice }) => advice.name);
  const gaps = [...(around.gaps ?? []), ...unmatchedNames(flags, names, around)];
  const members = withinPrepaid([...advised, ...rivals]).slice(0, advised.length);
  const bound = members.filter((one, i) => savedUsd(one.advice.savings) < savedUsd(advised[i].advice.savings));
  const fleet = fleetOf(members, { ...around, gaps, isPart: !!flags.only }, flags.groupBy);
  const { tables, shown, unmeasured, missing, sums } = fleet;
  const nowMs = Date.parse(tables[0].evidence.now);
  const notes = sentences(
    // One table says so among its warnings.
    bound.length > 0 &&
      tables.length > 1 &&
      `Capacity that is already paid for lowers or rules out the savings of ${someOf(bound.map(({ advice }) => advice.name))}.`,
    strayEventNotes(flags, advised[0].config, names, nowMs),
    given,
    fleet.notes,
  );
  const stray = flags.switched?.find(({ table }) => (table ? !names.includes(table) : names.length > 1));
  if (stray)
    throw new InputError(
      stray.table
        ? `--switched names ${stray.table}, which is not among the tables.`
        : 'With several tables, write --switched TABLE=TIME.',
    );
  const view = {
    tables: shown,
    missing,
    groupBy: flags.groupBy,
    commitments: sums.commitments,
    check: sums.bill.check,
    notes,
  };
  if (flags.json) printJson({ tables, notes: [...sums.unread.map(unreadNote), ...gaps, ...notes], ...sums, ...extra });
  else printBlocks(adviceReport(view, flags));
  if (flags.html) writeReport(flags.html, { advice: view });
  if (flags.csv) {
    writeWhole(flags.csv, fleetCsv(tables, sums.unread, { gaps, unmeasured }));
    warn(`Wrote the CSV to ${flags.csv}`);
  }
  const findings = tables.flatMap((table) => table.findings);
  applyFailOn(flags.failOn, findings, doubtAbout(fleet));
}
