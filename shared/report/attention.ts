// What needs attention, for one table or a fleet, and what could have been missed.

import { sum, when } from '../base/lists.ts';
import { count, plural, sentences } from '../base/text.ts';
import { isCritical, isJudged, needsAttention, type Ranked, throttlesIn } from '../fleet/standing.ts';
import { meaningOf } from './finding.ts';
import type { Headline, Tile } from './page.ts';

export const tablesText = (some: readonly unknown[]): string => plural(some.length, 'table');

/** What is wrong today, most pressing first. An event has its own section. */
export const problemsOf = ({ standing: { trouble, fallsShort } }: Ranked): string[] => [
  ...trouble.map(({ title }) => title),
  ...when(fallsShort, 'Its capacity settings fall short'),
];

/** Why there could be trouble that the report does not show. */
function blindSpots(tables: readonly Ranked[], missing: readonly string[]): string[] {
  const unjudged = tables.filter((table) => !isJudged(table.advice));
  const unmeasured = tables.filter(({ throttles }) => !throttles?.isComplete);
  const subject = (some: readonly Ranked[]): string => (tables.length > 1 ? tablesText(some) : 'the table');
  return sentences(
    missing.length > 0 && 'something could not be read',
    unjudged.length > 0 && `${subject(unjudged)} could not be judged`,
    unmeasured.length > 0 && `throttle metrics are missing for ${subject(unmeasured)}`,
  );
}

function remarksOn(tables: readonly Ranked[]): string[] {
  const remarked = tables.filter(({ standing }) => standing.level === 'Worth a look');
  const subject = remarked.length > 1 ? `${tablesText(remarked)} are` : `${remarked[0]?.advice.name} is`;
  return when(remarked.length > 0, `${subject} worth a look`);
}

export function adviceHeadline(tables: readonly Ranked[], missing: readonly string[]): Headline {
  const troubled = tables.filter(needsAttention);
  const [blindSpot] = blindSpots(tables, missing);
  if (troubled.length === 0) {
    const [remark] = remarksOn(tables);
    const named = (several: string): string => (tables.length > 1 ? several : tables[0].advice.name);
    if (!blindSpot && !remark) return { tone: 'good', text: `No problem was found in ${named(tablesText(tables))}.` };
    if (!tables.some(({ advice }) => isJudged(advice)))
      return { tone: 'warning', text: `${named('The tables')} could not be judged.` };
    const isPartial = missing.length > 0 || !tables.every(({ advice }) => isJudged(advice));
    const buts = [remark, blindSpot].filter(Boolean).join(', and ');
    return {
      tone: isPartial ? 'warning' : 'info',
      text: `${remark ? 'Nothing urgent' : 'No problem'} was found, but ${buts}.`,
    };
  }
  const tone = troubled.some(isCritical) ? 'critical' : 'warning';
  const throttled = troubled.filter(({ standing }) => standing.level === 'Throttled');
  const names =
    throttled.length > 2 ? count(throttled.length) : throttled.map(({ advice }) => advice.name).join(' and ');
  if (tables.length === 1)
    return { tone, text: `${tables[0].advice.name} needs attention${names ? ': DynamoDB refused requests' : ''}.` };
  const refused = throttled.length > 2 ? `${names} of them` : names;
  const need = `${count(troubled.length)} of ${tablesText(tables)} ${troubled.length > 1 ? 'need' : 'needs'} attention.`;
  return { tone, text: refused ? `${need} DynamoDB refused requests to ${refused}.` : need };
}

export function attentionTile(tables: readonly Ranked[], missing: readonly string[]): Tile {
  const troubled = tables.filter(needsAttention);
  const unseen = blindSpots(tables, missing);
  const caveats = when(unseen.length > 0, `Trouble could be missed: ${unseen.join('; ')}.`);
  const { tone } = adviceHeadline(tables, missing);
  const throttles = sum(tables.map(throttlesIn));
  const title = 'Needs attention';
  if (troubled.length === 0) {
    const few = when(throttles > 0, `${plural(throttles, 'throttle')} measured, too few or too old for a warning.`);
    const lesser = remarksOn(tables).map((remark) => `${remark}.`);
    const calm = unseen.length > 0 ? 'None found' : lesser.length > 0 ? 'Nothing urgent' : 'Nothing';
    const figure = tables.some(({ advice }) => isJudged(advice)) ? calm : 'Not known';
    const remarks = [...lesser, ...few, ...caveats];
    return { title, tone, figure, remarks: remarks.length > 0 ? remarks : ['CloudWatch counted no refused request.'] };
  }
  const [worst] = troubled[0].standing.trouble;
  const meaning = (worst && meaningOf(worst)) ?? `${problemsOf(troubled[0])[0] ?? 'Not ready for an event'}.`;
  const measured = when(throttles > 0, `${plural(throttles, 'throttle')} measured in all.`);
  return { title, tone, figure: tablesText(troubled), remarks: [[meaning, ...measured].join(' '), ...caveats] };
}
