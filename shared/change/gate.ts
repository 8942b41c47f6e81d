// The one way from a change to its commands. It tries the change on the traffic that it will meet, and returns it
// with its price, amended as far as safety needs, or the reason for refusing it.

import type { ChangeAsCode } from '../model/code.ts';
import { type Command, inTurn } from '../model/command.ts';
import type { TableInfo } from '../model/table.ts';
import { type Amendment, type CheckResult, loadsOf, type Refused, type SetupChange } from './change.ts';
import { checkAdvice } from './checks/advice.ts';
import { checkCeiling } from './checks/ceiling.ts';
import { checkClass } from './checks/class.ts';
import { checkEmergency } from './checks/emergency.ts';
import { checkPreparation } from './checks/preparation.ts';
import { checkReturn } from './checks/return.ts';
import { unitsAtAnyHour } from './play.ts';
import { type Price, priceOf } from './price.ts';
import type { ChangeRules } from './rules.ts';
import { lineOf, type Setup, type Slot, slotOf, withSlots } from './setup.ts';
import { codeBetween } from './write/code/dialects.ts';
import { commandsBetween, needsUnits } from './write/commands.ts';
import { waitCommands } from './write/table-calls.ts';
export interface Passed {
  /** As it was amended. */
  after: Setup;
  amendments: Amendment[];
  commands: Command[];
  price: Price | null;
  code: () => ChangeAsCode;
}

export type Gated = Passed | Refused;

export const isPassed = (gated: Gated | null): gated is Passed => !!gated && 'commands' in gated;

function checked({ purpose, ...change }: SetupChange, rules: ChangeRules): CheckResult {
  const { before, after } = change;
  if (before.table.state !== 'active') return { refusal: { is: 'not-active' } };
  for (const { index, state } of before.mode === after.mode ? [] : before.table.resources)
    if (state !== 'active')
      return { refusal: { is: 'held', line: { index, operation: 'write', replica: null }, hold: state } };
  switch (purpose.is) {
    case 'advice':
      return checkAdvice({ ...change, purpose }, rules);
    case 'ceiling':
      return checkCeiling({ ...change, purpose }, rules);
    case 'class':
      return checkClass({ ...change, purpose });
    case 'emergency':
      return checkEmergency({ ...change, purpose }, rules);
    case 'preparation':
      return checkPreparation({ ...change, purpose }, rules);
    case 'return':
      return checkReturn({ ...change, purpose }, rules);
  }
}

/** UpdateTable sets reads and writes together, so it also sets the one that auto scaling has moved since it was read. */
function withScaledPartners({ before, after, purpose }: SetupChange): Setup {
  const isResized = ({ index }: Slot): boolean =>
    after.slots.some((slot) => slot.index === index && !slot.replica && needsUnits(slotOf(before, slot), slot));
  return withSlots(after, (slot) => {
    const load = lineOf(loadsOf(purpose), slot);
    const isPartner = slot.scaling && !slot.replica && slot.units !== null && !needsUnits(slotOf(before, slot), slot);
    if (!isPartner || !load || !isResized(slot) || purpose.is === 'emergency') return slot;
    return { ...slot, units: unitsAtAnyHour(slot, load) };
  });
}

export function gate(proposed: SetupChange, rules: ChangeRules): Gated {
  const result = checked(proposed, rules);
  if ('refusal' in result) return result;
  const { before, purpose } = proposed;
  const after = withScaledPartners({ ...proposed, after: result.after });
  // Other steps may follow what is planned. An emergency is not kept waiting.
  const commands = commandsBetween(before, after, ['advice', 'class', 'preparation'].includes(purpose.is));
  if (commands.length === 0) return { refusal: { is: 'no-change' } };
  return {
    after,
    amendments: result.amendments,
    commands,
    price: priceOf({ ...proposed, after: result.after }, rules),
    code: () => codeBetween(before, after, loadsOf(purpose)),
  };
}

export const updatesTable = ({ calls }: Command): boolean => calls.some(({ args }) => args.includes('update-table'));

/** For a command that may be pasted right after another, since AWS takes one update at a time. */
export const afterUpdates = (table: TableInfo, command: Command): Command => inTurn([...waitCommands(table), command]);
