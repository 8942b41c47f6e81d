// What heads the HTML report of `advise` and `scan`, and each table in it.

import { when } from '../base/lists.ts';
import { moneyText, plural } from '../base/text.ts';
import { cover, type Span } from '../base/time.ts';
import { fleetBill } from '../fleet/bills.ts';
import { accountLabel, regionsOf } from '../fleet/member.ts';
import { isCritical, throttlesIn } from '../fleet/standing.ts';
import { verdictText } from '../review/wording.ts';
import { adviceHeadline, attentionTile } from './attention.ts';
import { type Content, heading, paragraph } from './blocks.ts';
import { eventHeadline, firstEventStep } from './event.ts';
import { firstStepOf } from './finding.ts';
import { type AdviceView, eventsOf, type FleetTable } from './fleet.ts';
import { costTile, savingTile } from './money.ts';
import { standingPhrase } from './ranking.ts';

/** Without a description, the Region may be only the one whose prices were used. */
const regionText = (account: string | null, region: string): string => (account ? region : `priced as ${region}`);

export const tagTexts = ({ advice }: FleetTable): string[] =>
  Object.entries(advice.tags ?? {}).map(([name, value]) => `${name}=${value}`);

function throttlesText(table: FleetTable): string {
  const measured = `${plural(throttlesIn(table), 'throttle')} measured`;
  if (table.throttles?.isComplete) return measured;
  return throttlesIn(table) > 0 ? `at least ${measured}` : 'throttles not known';
}

export function tableHead(table: FleetTable): Content {
  const { advice, standing } = table;
  const facts = [
    standingPhrase(standing).text,
    ...when(advice.account, accountLabel(advice)),
    regionText(advice.account, advice.region),
    throttlesText(table),
    ...tagTexts(table),
  ];
  return [heading(advice.name), paragraph(facts.join(' · '), 'dim')];
}

/** The most pressing step for trouble, or else the change that saves most. */
function firstChange(tables: readonly FleetTable[]): string | undefined {
  const step = firstStepOf(tables.flatMap(({ standing }) => standing.trouble));
  const [repair] = tables.filter(({ advice }) => advice.change && advice.savingMonthlyUsd <= 0);
  const [best] = fleetBill(tables.map(({ advice }) => advice)).savings;
  if (step || repair) return step ?? `${verdictText(repair.advice, throttlesIn(repair) > 0)}.`;
  return (
    best &&
    `${best.table}: ${best.title[0].toLowerCase()}${best.title.slice(1)}. That ${moneyText(best.monthlyUsd)}. ${best.risk}`
  );
}

export function adviceHead({ asItStood, tables, missing }: AdviceView) {
  const all = tables.map(({ advice }) => advice);
  const account = all.find((one) => one.account)?.account ?? null;
  const money = [costTile(all, missing.length === 0), savingTile(all)];
  const today = adviceHeadline(tables, missing);
  const [event] = tables.some(isCritical) ? [] : eventsOf(tables);
  return {
    // Being ready for an event is no all-clear for today, so today sets the tone.
    headline: event ? { ...eventHeadline(event), tone: today.tone } : today,
    firstStep: (event && firstEventStep(event)) ?? firstChange(tables),
    places: all.flatMap((one) => regionsOf(one).map((region) => ({ ...one, region: regionText(account, region) }))),
    span: all
      .map(({ evidence }): Span | null => ({ fromMs: Date.parse(evidence.from), untilMs: Date.parse(evidence.now) }))
      .reduce(cover),
    tiles: asItStood
      ? money.map((tile) => ({ ...tile, remarks: [`As it stood ${asItStood}.`, ...tile.remarks] }))
      : [attentionTile(tables, missing), ...(event ? [] : money)],
  };
}
