// One frame of the live view.

import wrapAnsi from 'wrap-ansi';
import { sum } from '../../base/lists.ts';
import { clip, count, counted, duration, keyLabel, percent, plural } from '../../base/text.ts';
import { shortTime, timeText } from '../../base/time.ts';
import { callersText } from '../../cause/callers.ts';
import { leadText } from '../../cause/words.ts';
import { settingsFor } from '../../config/table-settings.ts';
import { LOOKBACK_MS } from '../../evidence/assess.ts';
import { PARTITION_LIMIT } from '../../formulas/partitions.ts';
import { unseenText } from '../../heat/unseen.ts';
import { worded } from '../../rules/worded.ts';
import { type Clues, isOtherTrouble, metricsFailure, published, shownKey } from '../../why/answer.ts';
import {
  type Heard,
  isDeaf,
  type KeyLoad,
  RATE_SECONDS,
  SETTLE_SECONDS,
  throttleRows,
  unseenOf,
  type WhyResult,
} from '../../why/result.ts';
import { type Block, blocksOf, grid, heading, type Phrase, paragraph, section } from '../blocks.ts';
import { sparkline } from '../charts.ts';
import { plainText, textLines } from '../lines.ts';
import { headlineBlock } from '../page.ts';
import { whyHeadline } from './cause.ts';
import { noteTexts } from './remedy.ts';

const BAR_WIDTH = 16;
const MAX_THROTTLE_ROWS = 5;

const whereOf = (index: string | null, maxLength: number): string =>
  index === null ? '(table)' : clip(index, maxLength);
const shareOf = ({ unitsPerSecond }: KeyLoad): number => unitsPerSecond / PARTITION_LIMIT.write;

/** The rows that it takes on a terminal, which wraps prose at 120 columns or fewer. */
const heightOf = (blocks: Block[], width: number): number =>
  sum(
    textLines(blocks).map(({ text, isVerbatim }) =>
      isVerbatim ? 1 : wrapAnsi(text, Math.min(width, 120)).split('\n').length,
    ),
  );

function throttleBlocks({ clues, answer }: WhyResult): Block[] {
  const title = `Throttles in the last ${duration(LOOKBACK_MS)}`;
  const all = throttleRows(clues);
  if (all.length === 0) return [heading(`${title}: ${metricsFailure(clues) ? 'unknown' : 'none'}`)];
  const rows = all
    .slice(0, MAX_THROTTLE_ROWS)
    .map(({ index, operation, cause, eachMinute }) => [
      whereOf(index, 16),
      `${operation}s`,
      cause,
      count(sum(eachMinute)),
      sparkline(published(eachMinute, clues.span.untilMs - LOOKBACK_MS, answer.nowMs), 0),
    ]);
  const more = all.length > rows.length ? `, the worst ${rows.length} of ${all.length}` : '';
  return section(title + more, grid(title, { headings: ['Where', 'Of', 'Cause', '>Total', 'By minute'], rows }));
}

function streamStatus({ seconds, shards, doubt, busiest }: Heard): string {
  if (seconds < RATE_SECONDS + SETTLE_SECONDS) return 'Listening to the stream…';
  const measured =
    busiest.length > 0 ? `Averaged over ${RATE_SECONDS} seconds` : `No writes in ${RATE_SECONDS} seconds`;
  return `${measured}, from ${plural(shards, 'shard')}${doubt ? `; ${doubt}` : ''}.`;
}

/** When they do not all fit, each table and GSI keeps its hottest key before any gets a second. */
function fitting(loads: readonly KeyLoad[], room: number): KeyLoad[] {
  const rankOf = (load: KeyLoad): number => loads.filter(({ index }) => index === load.index).indexOf(load);
  const kept = loads.toSorted((a, b) => rankOf(a) - rankOf(b) || shareOf(b) - shareOf(a)).slice(0, Math.max(1, room));
  return loads.filter((load) => kept.includes(load));
}

/** The values give way, since the labels are what a person matches with an alert. */
function keyCell(clues: Clues, { key }: KeyLoad, width: number): string {
  const labels = (clues.keyView?.labels(key) ?? []).map((label) => ` (${label})`).join('');
  return clip(keyLabel(key), Math.max(9, width - labels.length)) + labels;
}

function keyBlocks({ stream, clues }: WhyResult, room: number, width: number): Block[] {
  const title = "Hottest keys, in write units a second against a partition's 1,000";
  if (stream === null || stream === 'stack') return [];
  if (isDeaf(stream)) return section(title, `Unknown. ${stream.text}`);
  const { warningUnitsPerSecond, criticalUnitsPerSecond } = settingsFor(clues.config, clues.table.name).thresholds;
  const status = paragraph(streamStatus(stream), 'dim');
  const rows = fitting(stream.busiest, room - heightOf(section(title, status), width) - 1).map(
    (load): (string | Phrase)[] => {
      const units = load.unitsPerSecond;
      const tone =
        units >= criticalUnitsPerSecond ? 'critical' : units >= warningUnitsPerSecond ? 'warning' : undefined;
      return [
        whereOf(load.index, 16),
        { text: count(units), tone },
        '█'.repeat(Math.min(BAR_WIDTH, Math.ceil(shareOf(load) * BAR_WIDTH))).padEnd(BAR_WIDTH, '·'),
        percent(shareOf(load)),
        keyCell(clues, load, Math.max(20, width - 52)),
      ];
    },
  );
  const headings = ['Where', '>Units', '', '>Limit', 'Key'];
  return section(title, grid(title, { headings, rows }), status);
}

function verdictBlocks(report: WhyResult): Block[] {
  const { throttling, explanation } = report.answer;
  const [lead] = explanation?.leads.filter(({ certainty }) => certainty !== 'possible') ?? [];
  const unseen = unseenOf(report);
  const key = throttling?.key ? `: ${shownKey(report.clues, throttling.key)}` : '.';
  return blocksOf(
    headlineBlock(whyHeadline(report.clues, report.answer)),
    throttling && worded(throttling).title + key,
    lead && leadText(lead),
    explanation?.callers && `Callers: ${callersText(explanation.callers, explanation, 1)}`,
    throttling && report.answer.findings.filter(isOtherTrouble).map((one) => `${worded(one).title}.`),
    unseen && unseenText(unseen),
    noteTexts(report).map((text) => paragraph(text, 'warning')),
  );
}

/** For a screen of `rows` by `width`. */
export function frameBlocks(report: WhyResult, rows: number, width: number, nowMs: number): Block[] {
  const { name, region } = report.clues.table;
  const top = blocksOf(
    paragraph(`${name} · ${region} · ${timeText(nowMs)} · q quits`, 'dim'),
    verdictBlocks(report),
    throttleBlocks(report),
  );
  // One row is the gap, and the cursor has the last.
  return [...top, ...keyBlocks(report, rows - heightOf(top, width) - 2, width)];
}

/** For a pipe: each fact on a line of its own, with its time, so that grep and a log can use it. */
export function plainLines(report: WhyResult, nowMs: number): string[] {
  const { stream, clues } = report;
  const verdict = plainText(verdictBlocks(report));
  const throttles = throttleRows(clues).map(
    ({ index, operation, cause, eachMinute }) =>
      `throttles ${whereOf(index, 255)} ${operation} ${cause}: ${count(sum(eachMinute))} in ${eachMinute.length} minutes`,
  );
  const keyLine = (load: KeyLoad): string =>
    `key ${whereOf(load.index, 255)} ${shownKey(clues, load.key)}: ${counted(load.unitsPerSecond, 'write unit')} a second, ${percent(shareOf(load))} of the limit`;
  const keys =
    stream === null || stream === 'stack'
      ? []
      : isDeaf(stream)
        ? [`Keys are unknown. ${stream.text}`]
        : [...stream.busiest.map(keyLine), streamStatus(stream)];
  return [verdict.join(' '), ...throttles, ...keys].map((text) => `${shortTime(nowMs)} ${text}`);
}
