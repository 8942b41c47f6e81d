// The keys that shape capacity advice and its prices.
import * as z from 'zod';
import { mapOf, optionalSection, positive, section, share, wholeFrom } from './fields.ts';

export const advice = optionalSection({
  switchRule: z.enum(['once-daily', 'aws']).default('once-daily'),
  throttleBudget: share.prefault('0.1%'),
  // Without a real margin, advice would flip with every quiet week.
  minSaving: share.prefault('15%'),
  minSavingUsd: z.number().nonnegative().default(5),
  // AWS's default for each table and GSI, for reads and for writes.
  tableQuota: wholeFrom(1, 100_000_000).default(40_000),
});

/** Those that an override can set for some tables. */
export const adviceOverrides = { throttleBudget: share.optional() };

const price = positive.optional();

export const prices = optionalSection({
  onDemandDiscount: share.optional(),
  provisionedDiscount: share.optional(),
  regions: mapOf(
    section({ wcuHour: price, rcuHour: price, millionWrites: price, millionReads: price, gbMonth: price }),
  ),
});
