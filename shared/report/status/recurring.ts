import type { Recurring } from '../../monitor/status.ts';
import type { Content } from '../blocks.ts';
import { capacityOffer, patternTexts, silenceOffer } from '../notices/patterns.ts';

/** Each with the capacity that would cover it, and the silence unless there is one. */
export const recurringContent = ({ label, place, recurrence, isSilenced }: Recurring): Content => [
  `${label}: ${patternTexts({ recurrence }).join(' ')}${isSilenced ? ' A silence covers it.' : ''}`,
  capacityOffer(recurrence, place),
  !isSilenced && silenceOffer(recurrence, place),
];
