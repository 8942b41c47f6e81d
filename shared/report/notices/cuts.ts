// What an alert gives up to stay short.

/** The least missed first. Each leaves out whole sentences, and no command stays without its warning or way back. */
export const CUTS = [
  // It goes with any other.
  'repeats',
  'hints',
  'second-redesign',
  'evidence-step',
  'redesign',
  'third-step',
  'other-findings',
  'many-titles',
  'alternative',
  'details',
  'titles',
  'figures',
  'callers',
  'headlines',
  'totals',
  'second-step',
  'changed',
  'pattern',
  'many-tables',
  'commands',
  'history',
  'tables',
  'step',
] as const;

export type Cuts = ReadonlySet<(typeof CUTS)[number]>;
