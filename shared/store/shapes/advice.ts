import * as z from 'zod';
import type { UnwordedAdvice } from '../../review/result.ts';
import { amount, finding, text, texts } from './common.ts';

const part = z.looseObject({});
const parts = z.array(part);
const usd = amount.nullable();

/** Earlier releases wrote a change only as commands and Terraform. */
const change = z
  .looseObject({
    cloudFormation: text.default(''),
    cdk: text.default(''),
    edits: part.default({ cloudFormation: [], cdk: [], terraform: [] }),
  })
  .nullable();

/** Advice is only shown, and is made afresh every day, so its working is checked no deeper than its outline. */
const outline = z.looseObject({
  name: text,
  region: text,
  verdict: z.enum(['on-demand', 'provisioned', 'undecided']),
  action: text.nullable(),
  reason: text,
  notBefore: text.nullable(),
  monthlyUsd: z.looseObject({ current: usd, onDemand: usd, provisioned: usd }),
  savingMonthlyUsd: amount,
  refusedShare: amount.nullable(),
  plan: parts.nullable(),
  evidence: part,
  prices: parts,
  working: parts,
  options: parts,
  alternatives: parts,
  bill: parts.default([]),
  savings: parts.default([]),
  owner: part.nullable().default(null),
  change,
  meanwhile: change,
  classChange: change.default(null),
  findings: z.array(finding),
  warnings: texts,
  notes: texts,
});

export const storedAdvice = outline.transform((advice) => advice as unknown as UnwordedAdvice);

/** Fills in what earlier releases did not work out. It is advised afresh within the hour. */
export const earlierAdvice = storedAdvice.transform(
  (stored): UnwordedAdvice => ({
    ...{ doubts: [], smallSavingMonthlyUsd: 0, mayBeFreeTier: false, isHeld: false },
    ...{ margins: null, thinnerMargin: null, selfCheck: null, withoutOneOff: null },
    ...{ isPlanAdvised: stored.verdict === 'provisioned' && stored.action !== 'keep' },
    ...stored,
    working: stored.working.map((line) => ({ ...{ steadyUnits: 0, control: 'unknown', basis: null }, ...line })),
    options: stored.options.map((option) => ({ ...{ slowRefusedShare: null }, ...option })),
    event: stored.event ? { ...stored.event, followsChange: false, oddPeaks: [], accountQuota: null } : null,
    followUp: stored.followUp ? { ...stored.followUp, wouldServe: true, wayBackAddsMonthlyUsd: null } : null,
  }),
);
