import { BarChart, HeatmapChart, LineChart as Lines, ScatterChart } from 'echarts/charts';
import { GridComponent, LegendComponent, TooltipComponent, VisualMapContinuousComponent } from 'echarts/components';
import { type EChartsCoreOption, init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import type { LineChart } from '../../../shared/advice/chart-data.ts';
import type { Option } from '../../../shared/advice/options.ts';
import { count, percent, usd } from '../../../shared/base/text.ts';
import { shortTime } from '../../../shared/base/time.ts';
import { PARTITION_LIMIT } from '../../../shared/formulas/partitions.ts';
import type { HeatMap } from '../views.ts';
import { element } from './dom.ts';

use([
  BarChart,
  HeatmapChart,
  Lines,
  ScatterChart,
  GridComponent,
  LegendComponent,
  TooltipComponent,
  VisualMapContinuousComponent,
  SVGRenderer,
]);

const COLOURS = { demand: '#9fb0c8', plan: '#1b7340', other: '#a85c00', refused: '#b3261e' };

/** Draws once the element has a width, and lets go once it has left the page. */
export function chart(heightPx: number, label: string, option: EChartsCoreOption): HTMLElement {
  const node = element('div.chart');
  node.style.height = `${heightPx}px`;
  node.setAttribute('role', 'img');
  node.setAttribute('aria-label', label);
  let drawn: ReturnType<typeof init> | undefined;
  const observer = new ResizeObserver(() => {
    if (!node.isConnected) {
      drawn?.dispose();
      observer.disconnect();
    } else if (drawn) drawn.resize();
    else if (node.clientWidth > 0) {
      drawn = init(node, null, { renderer: 'svg' });
      drawn.setOption({ animation: false, useUTC: true, ...option });
    }
  });
  observer.observe(node);
  return node;
}

// The library would read a string as HTML, so every tooltip is built as an element.
export const tip = (...lines: string[]): HTMLElement => element('div', ...lines.map((line) => element('div', line)));

export function heatMapChart({ fromMs, stepMs, rows }: HeatMap): HTMLElement {
  const limit = PARTITION_LIMIT.write;
  const timeAt = (column: number): string => shortTime(fromMs + column * stepMs);
  return chart(rows.length * 22 + 90, 'Write units a second for each key over time', {
    grid: { left: 270, right: 30, top: 8, bottom: 76 },
    xAxis: { type: 'category', data: rows[0].peaks.map((_, column) => timeAt(column).slice(11, 19)) },
    yAxis: {
      type: 'category',
      inverse: true,
      data: rows.map(({ label }) => label),
      axisLabel: { width: 255, overflow: 'truncate', interval: 0 },
    },
    visualMap: {
      min: 0,
      max: limit,
      orient: 'horizontal',
      left: 'center',
      bottom: 4,
      itemHeight: 260,
      text: [`${count(limit)} or more: a partition's limit`, '0 units a second'],
      inRange: { color: ['#e4ecf7', '#f7d774', '#ee8b2c', '#c62f22', '#6e0f14'] },
    },
    tooltip: {
      formatter: ({ value: [column, line, units] }: { value: number[] }) =>
        tip(rows[line].label, timeAt(column), `${count(units)} units a second, ${percent(units / limit)} of the limit`),
    },
    series: [
      {
        type: 'heatmap',
        progressive: 0,
        data: rows.flatMap(({ peaks }, line) =>
          peaks.flatMap((units, column) => (units > 0 ? [[column, line, units]] : [])),
        ),
      },
    ],
  });
}

export function demandChart({ fromMs, stepMs, demand, runs }: LineChart): HTMLElement {
  const timed = (values: number[]): number[][] => values.map((value, step) => [fromMs + step * stepMs, value]);
  const colourOf = (run: number): string => (run === 0 ? COLOURS.plan : COLOURS.other);
  const refusals = runs.flatMap(({ name, refused }, run) => {
    const data = timed(demand).filter((_, step) => refused[step] > 0);
    return data.length > 0
      ? [
          {
            name: `Refused: ${name}`,
            type: 'scatter',
            symbol: run === 0 ? 'diamond' : 'triangle',
            symbolSize: 9,
            color: COLOURS.refused,
            data,
            z: 5,
          },
        ]
      : [];
  });
  const describe = (step: number): HTMLElement =>
    tip(
      shortTime(fromMs + step * stepMs),
      `Demand: ${count(demand[step], 1)}`,
      ...runs.map(
        ({ name, capacity, refused }) =>
          `${name}: capacity ${count(capacity[step])}${refused[step] > 0 ? `, up to ${count(refused[step], 1)} a second refused` : ''}`,
      ),
    );
  return chart(250, 'Demand against simulated capacity', {
    grid: { left: 60, right: 30, top: 34, bottom: 26 },
    legend: { top: 0 },
    xAxis: { type: 'time', axisLabel: { formatter: '{MMM} {d}', hideOverlap: true }, minInterval: 86_400_000 },
    yAxis: { type: 'value' },
    tooltip: {
      trigger: 'axis',
      formatter: ([{ axisValue }]: { axisValue: number }[]) => describe(Math.round((axisValue - fromMs) / stepMs)),
    },
    series: [
      {
        name: 'Demand (busiest minute)',
        type: 'line',
        symbol: 'none',
        color: COLOURS.demand,
        areaStyle: { opacity: 0.45 },
        lineStyle: { width: 1 },
        data: timed(demand),
      },
      ...runs.map(({ name, capacity }, run) => ({
        name,
        type: 'line',
        symbol: 'none',
        color: colourOf(run),
        lineStyle: { width: run === 0 ? 2 : 1.2 },
        data: timed(capacity),
      })),
      ...refusals,
    ],
  });
}

/** Two bar charts that share their rows. Points on one plane would overlap, since most options refuse nothing. */
export function costRiskChart(options: (Omit<Option, 'name'> & { name: string })[], budget: number): HTMLElement {
  const names = options.map(({ name }) => name);
  const bars = (name: string, axis: number, color: string, values: number[], format: (value: number) => string) => ({
    name,
    type: 'bar',
    xAxisIndex: axis,
    yAxisIndex: axis,
    color,
    data: values,
    label: { show: true, position: 'right', formatter: ({ value }: { value: number }) => format(value) },
  });
  const shares = options.flatMap(({ refusedShare, stressedRefusedShare }) => [refusedShare, stressedRefusedShare]);
  return chart(options.length * 38 + 50, 'Monthly cost against refused requests for each option', {
    grid: [
      { left: 150, right: '58%', top: 30, bottom: 8 },
      { left: '54%', right: 70, top: 30, bottom: 8 },
    ],
    legend: { top: 0 },
    xAxis: [
      { gridIndex: 0, show: false },
      { gridIndex: 1, show: false, max: Math.max(budget * 10, ...shares) },
    ],
    yAxis: [0, 1].map((gridIndex) => ({
      gridIndex,
      type: 'category',
      inverse: true,
      data: names,
      axisLabel: { show: gridIndex === 0 },
    })),
    series: [
      bars(
        'Cost a month',
        0,
        '#2563a8',
        options.map(({ monthlyUsd }) => monthlyUsd),
        usd,
      ),
      bars(
        'Refused on the history',
        1,
        COLOURS.refused,
        options.map(({ refusedShare }) => refusedShare),
        percent,
      ),
      bars(
        'Refused under stress',
        1,
        '#e3a19c',
        options.map(({ stressedRefusedShare }) => stressedRefusedShare),
        percent,
      ),
    ],
  });
}
