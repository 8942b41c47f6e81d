import * as z from 'zod';
import { amount, time } from './common.ts';

const readings = z.object({ likely: amount, atMost: amount });
const every = z.int().min(1);

export const usageV1 = z.object({
  sinceMs: time,
  metrics: amount,
  paced: amount,
  analysed: readings,
  logsMs: amount.default(0),
});

export const spending = z.object({
  budgetUsd: amount,
  isDefaultBudget: z.boolean(),
  pace: z.object({ calmHours: every, adviceDays: every, closeHours: every, sweepMinutes: every }),
  analysed: readings.nullable(),
  monthlyUsd: z.object({ likely: amount, atMost: amount.nullable() }),
  fullPaceBudgetUsd: amount,
  isOver: z.boolean(),
  counted: usageV1,
});
