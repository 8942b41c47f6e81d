// A change of class changes prices and nothing else, and AWS allows only two in 30 days.

import type { CheckResult, SetupChange } from '../change.ts';

export function checkClass({ before, after }: SetupChange<'class'>): CheckResult {
  // An index that is being built or deleted has not the size that it will be billed for.
  for (const { index, state } of before.table.resources)
    if (state !== 'active')
      return { refusal: { is: 'held', line: { index, operation: 'write', replica: null }, hold: state } };
  // Capacity has checks of its own, so none is changed under this purpose.
  return { after: { ...before, table: after.table }, amendments: [] };
}
