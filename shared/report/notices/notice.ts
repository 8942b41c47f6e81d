import { printable } from '../../base/text.ts';
import { timeText } from '../../base/time.ts';
import type { Severity } from '../../model/finding.ts';
import type { StackPlace } from '../../model/stack.ts';
import { type Block, labelled, section } from '../blocks.ts';
import { messageLines } from '../lines.ts';
import { placeOf } from './place.ts';

/** A message before any destination has shaped it. All of its text is plain, and may hold users' keys. */
export interface Notice {
  title: string;
  tone: Severity | 'good';
  blocks: Block[];
  link?: { label: string; url: string };
  footer: string;
  /**
   * For a pager: the trouble that this is news of. A `fresh` one replaces the open page, since an update wakes nobody.
   * A `passing` one opens and ends at once. A notice with no thread, such as the digest, pages nobody.
   */
  thread?: { id: string; state: 'open' | 'fresh' | 'over' | 'passing' };
  /** For programs. `brief` replaces `data` where that is too large. */
  data: Record<string, unknown>;
  brief?: Record<string, unknown>;
  /** For subscription filters. */
  attributes: Record<string, string | string[]>;
}

export interface NoticeOptions {
  isReplay: boolean;
  /** Of the stack that sends it. */
  stage?: string;
  /** Whether the table has a stream to record. */
  hasStream: (table: string) => boolean;
}

export const footerOf = (place: StackPlace, atMs: number, ...more: string[]): string =>
  ['tablewise', placeOf(place), ...more, timeText(atMs)].join(' · ');

/** As plain text, for email and pagers. */
export const noticeLines = ({ title, blocks, link, footer }: Notice): string[] =>
  messageLines(title, blocks, section('', link && labelled(link.label, link.url), footer)).map(({ text }) =>
    printable(text),
  );

/** Half a minute's reading. */
const MOST_WORDS = 180;

const isShort = (notice: Notice): boolean => noticeLines(notice).join(' ').split(/\s+/).length < MOST_WORDS;

/**
 * The whole notice if it is short. Otherwise it starts from all the `cuts`, and takes back each that there is room for,
 * from the last. So one part that is too long does not cost the reader the others.
 */
export function shortened<Cut>(cuts: readonly Cut[], noticeWith: (made: ReadonlySet<Cut>) => Notice): Notice {
  const whole = noticeWith(new Set());
  if (isShort(whole)) return whole;
  const made = new Set(cuts);
  for (const cut of cuts.toReversed()) {
    made.delete(cut);
    if (!isShort(noticeWith(made))) made.add(cut);
  }
  return noticeWith(made);
}
