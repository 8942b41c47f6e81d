import { count } from '../../../shared/base/text.ts';
import { MINUTE_MS, shortTime } from '../../../shared/base/time.ts';
import { PARTITION_LIMIT } from '../../../shared/formulas/partitions.ts';
import type { IncidentsView, IncidentView, MinutePoint } from '../incident-view.ts';
import { chart, tip } from './charts.ts';
import { type Child, element, findingCard, notesCard, table } from './dom.ts';

interface Measure {
  column: 1 | 2;
  title: string;
  unit: string;
  color: string;
  limit?: number;
}

const MEASURES: Measure[] = [
  { column: 1, title: 'Throttles in each minute (measured)', unit: 'throttles', color: '#b3261e' },
  {
    column: 2,
    title: "The hottest key's busiest second, in each minute that had a hot key (measured)",
    unit: 'write units a second',
    color: '#a85c00',
    limit: PARTITION_LIMIT.write,
  },
];

function minutesChart(minutes: MinutePoint[], { column, title, unit, color, limit }: Measure): HTMLElement {
  const [fromMs, lastMs] = [minutes[0][0], minutes[minutes.length - 1][0]];
  const edges = [fromMs - MINUTE_MS, lastMs + MINUTE_MS];
  const limitLine = {
    name: "A partition's limit",
    type: 'line',
    symbol: 'none',
    color: '#5b6577',
    lineStyle: { type: 'dashed', width: 1 },
    tooltip: { show: false },
    data: edges.map((atMs) => [atMs, limit]),
  };
  return chart(200, title, {
    grid: { left: 70, right: 30, top: 30, bottom: 26 },
    legend: { show: !!limit, top: 0, data: [limitLine.name] },
    xAxis: { type: 'time', min: edges[0], max: edges[1], minInterval: MINUTE_MS, axisLabel: { hideOverlap: true } },
    yAxis: { type: 'value' },
    tooltip: {
      formatter: ({ value: [atMs, amount] }: { value: number[] }) => tip(shortTime(atMs), `${count(amount)} ${unit}`),
    },
    series: [
      { type: 'bar', color, barMaxWidth: 40, data: minutes.map((minute) => [minute[0], minute[column]]) },
      ...(limit ? [limitLine] : []),
    ],
  });
}

function incidentCards({ title, facts, minutes, timeline, findings, notes }: IncidentView): Child[] {
  const drawn = MEASURES.filter(({ column }) => minutes.some((minute) => minute[column]));
  const unknown = minutes.filter(([, throttles]) => throttles === null).length;
  const remarks = unknown > 0 ? [...notes, 'A minute with no bar may be one whose throttles were not read.'] : notes;
  return [
    element(
      'section',
      element('h2', title),
      ...facts.map(([name, value]) => element('p', element('b', `${name}: `), value)),
      ...drawn.flatMap((measure) => [element('h3', measure.title), minutesChart(minutes, measure)]),
      ...remarks.map((text) => element('p.dim', text)),
      ...(timeline.length > 0 ? [element('h3', 'Timeline'), table(['At (UTC)', 'What happened'], timeline)] : []),
    ),
    ...findings.map(findingCard),
  ];
}

export const incidentsPage = ({ headline, incidents, notes }: IncidentsView): Child[] => [
  element(`h1.${headline.tone}`, headline.text),
  ...incidents.flatMap(incidentCards),
  ...notesCard(notes),
];
