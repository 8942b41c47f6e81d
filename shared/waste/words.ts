// What a change of design is called, what shows it, and what the stream cannot know about it.

import { sum } from '../base/lists.ts';
import { clip, count, percent, plural, printable, sentences, someOf } from '../base/text.ts';
import type { TableSchema } from '../formulas/write-cost.ts';
import { type Redesign, type SizedAttribute, UNNAMED } from '../model/redesign.ts';
import type { DesignKind, SavingWords } from '../model/saving.ts';
import { isLivenessName, isStampName } from './names.ts';
import type { RedesignProposal } from './propose.ts';
import { bytesOf, keysOf, type RedesignTo } from './reprice.ts';
import { weightOf } from './tally.ts';

export const KIND_OF: Record<Redesign['action'], DesignKind> = {
  skip: 'bookkeeping-writes',
  trim: 'item-size',
  split: 'item-size',
  project: 'projection',
  rekey: 'index-churn',
};

const quoted = (name: string): string =>
  name === UNNAMED ? 'attributes whose names may be data' : `"${printable(clip(name, 60))}"`;

const withBytes = (attributes: readonly SizedAttribute[]): string =>
  someOf(attributes.map(({ name, bytes }) => `${quoted(name)} (${plural(bytes, 'byte')})`));

/** For a title, which has to fit a column. */
function briefly(attributes: readonly SizedAttribute[]): string {
  const names = attributes.map(({ name }) => (name === UNNAMED ? 'unnamed attributes' : printable(clip(name, 24))));
  return names.length > 2 ? `${names[0]} and ${names.length - 1} more` : names.join(' and ');
}

function reliance({ name, role }: RedesignTo<'skip'>['attributes'][0], { indexes }: TableSchema): string[] {
  const keyed = indexes.find((index) => keysOf(index).includes(name));
  return sentences(
    keyed && `${quoted(name)} is a key of ${keyed.name}, so something finds or sorts items by it.`,
    role === 'expiry' &&
      `${quoted(name)} is an expiry, and items are lost unless it is refreshed. The figure still refreshes it whenever it moves into another hour.`,
    role === 'version' && `If ${quoted(name)} counts something, or guards a transaction, these updates are needed.`,
    role === 'timestamp' &&
      (isLivenessName(name) || !isStampName(name)) &&
      `${quoted(name)} seems to record when something last happened. If that is read, write it less often, which saves less.`,
  );
}

export function redesignWords(
  { redesign, writes, share, changed = [] }: RedesignProposal,
  table: TableSchema,
): SavingWords {
  const { attributes } = redesign;
  const itemBytes = count(sum(writes.map((write) => write.weight * bytesOf(write))) / weightOf(writes));
  const newIndex = 'It takes a new index, whose backfill is paid for once.';
  switch (redesign.action) {
    case 'skip': {
      const stamps = redesign.attributes.map(({ name, role, bytes }) => `${quoted(name)} (${role}, ${bytes} bytes)`);
      return {
        title: `Skip updates of only ${briefly(attributes)}`,
        evidence: [`${percent(share)} of updates change nothing but ${someOf(stamps)}.`],
        risk: sentences(
          redesign.attributes.map((one) => reliance(one, table)),
          'The stream cannot show whether a reader or a stream consumer relies on these updates. Skip them in the application: a write whose condition fails is still charged.',
        ).join(' '),
      };
    }
    case 'trim': {
      const cutBytes = plural(sum(redesign.attributes.map((one) => one.cutBytes)), 'byte');
      const cuts = redesign.attributes.map(
        (one) => `${count(one.cutBytes)} of the ${count(one.bytes)} bytes of ${quoted(one.name)}`,
      );
      return {
        title: `Trim ${cutBytes} from ${briefly(attributes)}`,
        evidence: [
          `${percent(share)} of writes are of items at most ${cutBytes} over a 1 KB step (${itemBytes} bytes on average), and pay a whole unit for that. The figure cuts ${someOf(cuts)}.`,
        ],
        risk: 'The stream cannot show what can be shortened. Names count too, and so does any other attribute. Items that grow again lose the saving.',
      };
    }
    case 'split': {
      const holders = table.indexes.filter(
        (index) => index.projection === 'ALL' || attributes.some(({ name }) => index.nonKeyAttributes.includes(name)),
      );
      return {
        title: `Move ${briefly(attributes)} to a separate item`,
        evidence: [
          `${percent(share)} of updates rewrite an item of about ${itemBytes} bytes${changed.length > 0 ? ` to change ${withBytes(changed)}` : ''}, and leave ${withBytes(attributes)} unchanged.`,
        ],
        risk: sentences(
          'The stream cannot show which readers need both items, and the figure leaves out their extra reads. Writing both in a transaction doubles their cost.',
          holders.length > 0 && `${someOf(holders.map(({ name }) => name))} would no longer hold what is moved.`,
        ).join(' '),
      };
    }
    case 'project':
      return {
        title: `Leave ${briefly(attributes)} out of ${redesign.index}`,
        evidence: [
          `${redesign.index} pays for its copy of ${withBytes(attributes)}. The figure is for a projection of ${redesign.projected.length > 0 ? `its keys and ${redesign.projected.map(quoted).join(', ')}` : 'KEYS_ONLY'}.`,
        ],
        risk: `The stream cannot show whether the index's readers need what is left out. Those that do must read the table too, which can cost more than this saves. ${newIndex}`,
      };
    case 'rekey':
      return {
        title: `Take ${briefly(attributes)} out of the key of ${redesign.index}`,
        evidence: [
          `${percent(share)} of the updates of items in ${redesign.index} change its key ${withBytes(attributes)}, so each is a delete and a put there. The figure is for the same items and attributes under a key that stays still.`,
        ],
        risk: `The stream cannot show whether queries select or sort by that key. Those that do would have to read more, and filter or sort for themselves. ${newIndex}`,
      };
  }
}
