import { groupBy, peakOf, unique } from '../../base/lists.ts';
import { count, keyLabel, percent, plural, sentences, someOf } from '../../base/text.ts';
import { cover, spanText, timeText } from '../../base/time.ts';
import { PARTITION_LIMIT } from '../../formulas/partitions.ts';
import type { Operation } from '../../formulas/units.ts';
import { OPERATIONS } from '../../formulas/units.ts';
import { isAlerting } from '../../model/finding.ts';
import type { ReplayedTable, ReplayResult } from '../../replay/replay.ts';
import { worded } from '../../rules/worded.ts';
import { atMost, blocksOf, type Content, chart, folded, grid, notesSection, paragraph, section } from '../blocks.ts';
import type { HeatMap } from '../charts.ts';
import { findingSection, firstStepOf, meaningOf } from '../finding.ts';
import { shortLabels, wholeKey } from '../key-names.ts';
import type { Headline, Page, Tile } from '../page.ts';
import { errorNotes, withError } from './bounds.ts';
import { heatMapOf, loadChart } from './charts.ts';
import { probedKeysSection, requestsSection } from './requests.ts';
import { wasteSections, wasteText, wasteTiles } from './waste.ts';

const DETAILED_FINDINGS = 8;
const MAX_FINDINGS = 100;
const LISTED_ROWS = 30;
const LISTED_KEYS = 5;
const IN_JSON = '; --json lists them all';

/** An input that could not be judged in full never reads as healthy. */
function replayHeadline({ findings, records, tables, gaps, requests, savings }: ReplayResult): Headline {
  const alerting = findings.filter(isAlerting);
  if (alerting.length > 0) {
    const critical = alerting.filter(({ severity }) => severity === 'critical').length;
    const names = unique(alerting.map(({ table }) => table));
    const where = names.length > 3 ? plural(names.length, 'table') : names.join(', ');
    return {
      tone: alerting[0].severity,
      text: `${plural(alerting.length, 'problem')} on ${where}${critical ? `, ${count(critical)} critical` : ''}.${gaps.length > 0 ? ` There may be more: ${gaps[0]}.` : ''}`,
    };
  }
  if (records.counted === 0) return { tone: 'warning', text: 'The recording has no records, so no key was judged.' };
  if (tables.every(({ span, probed }) => !span && !probed.span))
    return { tone: 'warning', text: 'The records have no times, so no rate could be judged.' };
  if (gaps.length > 0)
    return { tone: 'warning', text: `No all-clear: ${gaps[0]}. Nothing was hot in the part that could be judged.` };
  const wasteful = unique(requests.filter(({ isWasteful }) => isWasteful).map(({ service }) => service));
  const waste = sentences(
    wasteful.length > 0 && `there are wasteful reads from ${someOf(wasteful)}`,
    savings.length > 0 && wasteText(savings),
  );
  if (waste.length > 0) return { tone: 'info', text: `No hot key in these records, but ${waste.join(', and ')}.` };
  return { tone: 'good', text: 'No hot key in these records. The notes say what they cannot show.' };
}

const listedKeys = ({ topKeys }: ReplayedTable): ReplayedTable['topKeys'] =>
  [...groupBy(topKeys, ({ track }) => track).values()].flatMap((keys) => keys.slice(0, LISTED_KEYS));

function tableSection(table: ReplayedTable, heatMaps: HeatMap[] = []): Content {
  const { ref, records, writeUnits, indexes, span, probed } = table;
  if (records === 0 && probed.span) return probedKeysSection(table, heatMaps);
  const mapsOf = (operation: Operation): HeatMap[] => heatMaps.filter((map) => map.operation === operation);
  const keys = listedKeys(table);
  const labels = shortLabels(keys.map(({ key }) => wholeKey(key)));
  const rows = keys.map(({ track, key, writeUnits: units, errorUnits, peakUnitsPerSecond }, i) => [
    track.index ?? '(table)',
    // Cut at their ends, keys with a long prefix would read alike.
    keyLabel(key) === wholeKey(key) ? keyLabel(key) : labels[i],
    withError(units, errorUnits),
    count(peakUnitsPerSecond),
  ]);
  const onIndexes = indexes.map(({ name, writeUnits: units }) => `, ${count(units)} on ${name}`).join('');
  const ofStream = section(
    `${ref.name}: ${plural(records, 'record')}, ${plural(writeUnits, 'write unit')}${onIndexes}`,
    paragraph(span ? spanText(span) : 'No record has a time.', 'dim'),
    mapsOf('write').map(chart),
    grid('Heaviest keys', { headings: ['Where', 'Heaviest keys', '>Write units', '>Peak a second'], rows }),
  );
  return [ofStream, probedKeysSection(table, mapsOf('read'))];
}

export function alertsSection({ alerts }: ReplayResult): Content {
  const title = 'Alerts that the stack would have sent';
  const all = alerts.map(({ atMs, table, reason, severity }) => [timeText(atMs), table.name, reason, severity]);
  const [rows, more] = atMost(LISTED_ROWS, all, IN_JSON);
  return section(title, grid(title, { headings: ['At', 'Table', 'Reason', 'Severity'], rows }), more);
}

function findingSections(result: ReplayResult): Content {
  const { findings } = result;
  const detailed = findings.slice(0, Math.max(findings.filter(isAlerting).length, 3)).slice(0, DETAILED_FINDINGS);
  const rest = findings.slice(detailed.length, MAX_FINDINGS).map(worded);
  const [listed, more] = atMost(LISTED_ROWS, findings.slice(detailed.length), IN_JSON);
  return [
    detailed.map((finding) => findingSection(worded(finding), loadChart(result, finding))),
    section(
      'Other findings',
      listed.map(worded).map(({ severity, table, title }) => `${severity} ${table}: ${title}`),
      more,
      folded(
        `${plural(rest.length, 'finding')} in full`,
        rest.map((finding) => findingSection(finding)),
      ),
    ),
  ];
}

function attentionTile({ findings, probeLines }: ReplayResult, { tone }: Headline): Tile {
  const [title, problems] = ['Needs attention', findings.filter(isAlerting)];
  const [worst] = problems.slice(0, 1).map(worded);
  if (worst)
    return { title, tone, figure: plural(problems.length, 'problem'), remarks: [meaningOf(worst) ?? worst.title] };
  const seen =
    probeLines > 0
      ? 'The probe sees only the clients that have it.'
      : 'A recording shows the writes that succeeded, and no reads.';
  return tone === 'good' || tone === 'info'
    ? { title, tone, figure: 'No hot key', remarks: [seen] }
    : { title, tone, figure: 'Not known', remarks: ['Some or all of the recording could not be judged.'] };
}

function hottestTiles(heatMaps: Map<ReplayedTable, HeatMap[]>): Tile[] {
  return [...heatMaps]
    .flatMap(([table, maps]) =>
      maps.map(({ operation, rows: [top] }) => ({ table, operation, key: top.label, units: peakOf(top.peaks) })),
    )
    .sort((a, b) => b.units / PARTITION_LIMIT[b.operation] - a.units / PARTITION_LIMIT[a.operation])
    .slice(0, 1)
    .map(({ table, operation, key, units }) => ({
      title: 'Hottest key',
      figure: `${percent(units / PARTITION_LIMIT[operation])} of the limit`,
      basis: 'measured',
      remarks: [
        `${key} on ${table.ref.name} took ${plural(units, `${operation} unit`)} in its busiest second.`,
        ...(table.findings.some(isAlerting) ? [] : ['That was too low or too brief for a finding.']),
      ],
    }));
}

/** The heat maps take time to work out, so they are there only if they will be drawn. */
export function replayPage(result: ReplayResult, hasHeatMaps: boolean): Page {
  const { records, findings, tables, notes, savings } = result;
  const troubled = unique(findings.filter(isAlerting).map(({ table }) => table));
  const rankOf = ({ ref }: ReplayedTable): number =>
    troubled.includes(ref.name) ? troubled.indexOf(ref.name) : troubled.length;
  const heatMaps = new Map(
    hasHeatMaps
      ? tables.map((table) => [table, OPERATIONS.flatMap((operation) => heatMapOf(table, operation) ?? [])])
      : [],
  );
  const headline = replayHeadline(result);
  const isAllProbed = records.counted > 0 && records.counted === result.probeLines;
  const listed = tables.flatMap((table) => [...listedKeys(table), ...table.probed.topKeys]);
  return {
    headline,
    firstStep: firstStepOf(findings.filter(isAlerting).slice(0, 1).map(worded)),
    places: tables.map(({ ref: { account, region } }) => ({ account, region })),
    span: tables.flatMap(({ span, probed }) => [span, probed.span]).reduce(cover, null),
    tiles: [attentionTile(result, headline), ...hottestTiles(heatMaps), ...wasteTiles(savings)],
    blocks: blocksOf(
      findingSections(result),
      requestsSection(result),
      alertsSection(result),
      wasteSections(savings),
      tables.toSorted((a, b) => rankOf(a) - rankOf(b)).map((table) => tableSection(table, heatMaps.get(table))),
      section(
        '',
        `Read ${plural(records.read, isAllProbed ? 'probe line' : 'record')}: ${count(records.counted)} counted, ${count(records.duplicates)} repeated, ${count(records.rejected)} rejected.`,
      ),
      notesSection([...notes, ...errorNotes(listed.map(({ errorUnits }) => errorUnits))]),
    ),
  };
}
