import { duration } from '../../../shared/base/text.ts';
import { shortTime } from '../../../shared/base/time.ts';
import type { ReplayView, ReportData } from '../views.ts';
import { advicePage } from './advice-page.ts';
import { heatMapChart } from './charts.ts';
import { type Child, element, findingCard, notesCard, table } from './dom.ts';
import { incidentsPage } from './incident-page.ts';

const FINDINGS_FIRST = 3;

function tableCard({ name, summary, heatMap }: ReplayView['tables'][0]): HTMLElement {
  if (!heatMap?.rows.length)
    return element(
      'section',
      element('h2', `${name}: ${summary}`),
      element('p.dim', 'There is no timed write to draw.'),
    );
  const caption = `Measured write units: the busiest second in each ${duration(heatMap.stepMs)}, in UTC from ${shortTime(heatMap.fromMs)}.`;
  return element('section', element('h2', `${name}: ${summary}`), element('p.dim', caption), heatMapChart(heatMap));
}

function replayPage({ headline, findings, tables, alerts, notes }: ReplayView): Child[] {
  const alertRows = alerts.map(({ atMs, table: name, reason, severity }) => [shortTime(atMs), name, reason, severity]);
  return [
    element(`h1.${headline.tone}`, headline.text),
    ...findings.slice(0, FINDINGS_FIRST).map(findingCard),
    ...tables.map(tableCard),
    ...(alerts.length > 0
      ? [
          element(
            'section',
            element('h2', 'Alerts that the stack would have sent'),
            table(['At', 'Table', 'Reason', 'Severity'], alertRows),
          ),
        ]
      : []),
    ...findings.slice(FINDINGS_FIRST).map(findingCard),
    ...notesCard(notes),
  ];
}

const { banner, replay, advice, incidents }: ReportData = JSON.parse(
  document.getElementById('data')?.textContent ?? '{}',
);
document
  .querySelector('main')
  ?.replaceChildren(
    element('p.dim', `tablewise report${banner ? ` · ${banner}` : ''}`),
    ...(incidents ? incidentsPage(incidents) : []),
    ...(replay ? replayPage(replay) : []),
    ...(advice ? advicePage(advice) : []),
  );
