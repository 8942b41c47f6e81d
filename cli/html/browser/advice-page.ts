import { type Advice, isDoubted } from '../../../shared/advice/advice.ts';
import type { Change } from '../../../shared/advice/change/change.ts';
import {
  alternativeText,
  evidenceTexts,
  fleetHeadline,
  type Grid,
  marginText,
  optionGrid,
  optionLabel,
  RANKING,
  RANKING_HEADINGS,
  RANKING_KEY,
  rankingRow,
  selfCheckGrid,
  selfCheckText,
  verdictText,
  workingGrid,
} from '../../../shared/advice/wording.ts';
import { folded, withoutEventFinding } from '../../../shared/advice/words/folded.ts';
import { isAlerting } from '../../../shared/model/finding.ts';
import type { AdviceView } from '../views.ts';
import { costRiskChart, demandChart } from './charts.ts';
import { button, type Child, element, findingCard, list, notesCard, table } from './dom.ts';
import { eventCard, fleetCards, followUpCard } from './event-parts.ts';

const collapsed = (title: string, text: string): HTMLElement =>
  element('details', element('summary', title), element('pre', text));

const grid = ({ headings, rows }: Grid): Child[] => (rows.length > 0 ? [table(headings, rows)] : []);

const changeParts = ({ commands, terraform, wayBack }: Change): Child[] => [
  collapsed('The change as AWS CLI commands, in order', commands.join('\n')),
  collapsed('The same in Terraform', terraform),
  collapsed('The way back', wayBack.join('\n')),
];

function detail({ advice, charts }: AdviceView['tables'][0]): Child[] {
  const { change, meanwhile, doubts = [] } = advice;
  const options = isDoubted(advice)
    ? []
    : advice.options.map((option) => ({ ...option, name: optionLabel(advice, option) }));
  const findings = withoutEventFinding(folded(advice.findings));
  return [
    ...findings.filter(isAlerting).map(findingCard),
    ...eventCard(advice),
    ...followUpCard(advice),
    element(
      'section',
      element('h2', verdictText(advice)),
      ...[...doubts, advice.reason, ...marginText(advice), ...selfCheckText(advice)].map((text) => element('p', text)),
      ...grid(selfCheckGrid(advice)),
      ...list([...advice.warnings.slice(doubts.length), ...advice.alternatives.map(alternativeText)]),
      ...(options.length > 0
        ? [element('h3', 'Cost against risk (simulated)'), costRiskChart(options, advice.evidence.throttleBudget)]
        : []),
      ...charts.flatMap((chart) => [
        element(
          'h3',
          `${chart.index ?? 'Table'} ${chart.operation}s${chart.region === advice.region ? '' : ` in ${chart.region}`}: units a second against simulated capacity`,
        ),
        demandChart(chart),
      ]),
      ...grid(optionGrid(advice)),
      ...grid(workingGrid(advice)),
      ...evidenceTexts(advice).map((text) => element('p.dim', text)),
      ...(meanwhile ? [collapsed('Meanwhile', meanwhile.commands.join('\n'))] : []),
      ...(change ? changeParts(change) : []),
    ),
    ...findings.filter((finding) => !isAlerting(finding)).map(findingCard),
    ...notesCard(advice.notes),
  ];
}

/** A list to filter and sort. Only the chosen table's charts are drawn, which keeps a large fleet quick. */
function fleet(tables: AdviceView['tables'], show: (chosen: AdviceView['tables'][0]) => void): HTMLElement {
  const rows = tables.map((one) => rankingRow(one.advice));
  const ranking = table(
    RANKING_HEADINGS,
    rows.map(([name, ...rest], i) => [button(name, () => choose(i)), ...rest]),
  );
  const body = ranking.querySelector('tbody') as HTMLElement;
  const entries = [...body.querySelectorAll('tr')].map((node, i) => ({
    node,
    advice: tables[i].advice,
    text: rows[i].join(' ').toLowerCase(),
  }));
  function choose(chosen: number): void {
    for (const [i, { node }] of entries.entries()) node.setAttribute('aria-current', `${i === chosen}`);
    show(tables[chosen]);
  }
  function sortBy(column: number): void {
    const order = (a: Advice, b: Advice): number => {
      const [x, y] = [RANKING[column].value(a), RANKING[column].value(b)];
      return typeof x === 'string' ? x.localeCompare(`${y}`) : Number(y ?? -1) - (x ?? -1);
    };
    body.append(...entries.toSorted((a, b) => order(a.advice, b.advice)).map(({ node }) => node));
  }
  for (const [column, cell] of [...ranking.querySelectorAll('th')].entries())
    cell.replaceChildren(button(cell.textContent ?? '', () => sortBy(column)));
  const filter = Object.assign(document.createElement('input'), {
    type: 'search',
    placeholder: 'Filter by table, advice or finding',
    ariaLabel: 'Filter',
  });
  filter.addEventListener('input', () => {
    for (const { node, text } of entries) node.hidden = !text.includes(filter.value.trim().toLowerCase());
  });
  choose(0);
  return element(
    'section',
    filter,
    ranking,
    element('p.dim', `${RANKING_KEY} Choose a table to see it below, or a heading to sort.`),
  );
}

export function advicePage({ tables, notes, missing = [], sections = [] }: AdviceView): Child[] {
  const unread =
    missing.length > 0 ? [element('section.finding.warning', element('h2', 'Not read'), ...list(missing))] : [];
  const sums = sections.map((one) =>
    element('section', element('h2', one.title), element('p', one.lead), ...grid(one.grid), ...list(one.remarks)),
  );
  if (tables.length === 1)
    return [element('h1', 'Capacity advice'), ...unread, ...detail(tables[0]), ...sums, ...notesCard(notes)];
  const chosen = element('div');
  const summary = fleet(tables, (one) => chosen.replaceChildren(...detail(one)));
  const all = tables.map(({ advice }) => advice);
  return [
    element('h1', fleetHeadline(all)),
    ...unread,
    ...fleetCards(all),
    summary,
    chosen,
    ...sums,
    ...notesCard(notes),
  ];
}
