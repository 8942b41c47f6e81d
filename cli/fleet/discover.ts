// Finds the tables of every place before any metric is paid for, so that a global table is read once.
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { onceEachTable, type Unread } from '../../shared/advice/fleet/member.ts';
import { rethrowIfFatal } from '../../shared/aws/clients.ts';
import { type Described, describeScaling, type ScalingReply, tagsOf } from '../../shared/aws/tables.ts';
import { InputError, messageOf } from '../../shared/base/errors.ts';
import { compareText } from '../../shared/base/lists.ts';
import { plural } from '../../shared/base/text.ts';
import type { Config } from '../../shared/config/schema.ts';
import { parseTableDescription } from '../../shared/descriptions/table.ts';
import { discoverTables } from '../../shared/jobs/discover.ts';
import { tableOfArn } from '../../shared/model/table.ts';
import { startProgress } from '../terminal/output.ts';
import { PLACES_AT_ONCE, type Place, placeLabel, unreadOf } from './places.ts';

// ListTagsOfResource allows an account ten calls a second.
const TAG_CALL_GAP_MS = 120;

export interface Found extends Described {
  place: Place;
  /** The whole Region's. Null when it could not be read. */
  scaling: ScalingReply | null;
  tags: Record<string, string> | null;
}

export interface Discovery {
  found: Found[];
  unread: Unread[];
  /** What leaves the advice less sure. */
  problems: string[];
  notes: string[];
}

/** A replica in another account has its metrics there. Read from here it would look idle, and be billed to this one. */
function withinAccount({ info, reply }: Described): Described {
  const Replicas = reply.Replicas?.filter(
    ({ ReplicaArn }) => (tableOfArn(ReplicaArn)?.account ?? info.account) === info.account,
  );
  if (Replicas?.length === reply.Replicas?.length) return { info, reply };
  return { info: parseTableDescription({ ...reply, Replicas }), reply: { ...reply, Replicas } };
}

async function discoverIn(
  place: Place,
  config: Config,
  isWanted: (name: string) => boolean,
  onTable: () => void,
): Promise<Discovery> {
  const where = place.account ? ` in ${placeLabel(place)}` : '';
  const { tables, failures } = await discoverTables(place.clients, config, isWanted);
  const [problems, tagFailures]: string[][] = [[], []];
  const orNull = (failed: (reason: string) => void) => (error: unknown) => {
    rethrowIfFatal(error);
    failed(messageOf(error));
    return null;
  };
  const scaling =
    tables.length === 0
      ? null
      : await describeScaling(place.clients).catch(
          orNull((reason) => problems.push(`Auto scaling settings${where} are unknown: ${reason}`)),
        );
  const tagged = async (described: Described): Promise<Found> => {
    const read = tagsOf(place.clients, described.info.arn ?? described.info.name);
    const [tags] = await Promise.all([
      read.catch(orNull((reason) => tagFailures.push(reason))),
      sleep(TAG_CALL_GAP_MS),
    ]);
    onTable();
    return { ...withinAccount(described), place, scaling, tags };
  };
  const found = await pMap(tables, tagged, { concurrency: 1 });
  const shared = found.filter(({ info }, i) => info !== tables[i].info);
  return {
    found,
    unread: failures.map(({ name, reason }) => unreadOf(place, new InputError(reason), name)),
    problems,
    notes: [
      ...tagFailures
        .slice(0, 1)
        .map((reason) => `The tags of ${plural(tagFailures.length, 'table')}${where} are unknown: ${reason}`),
      ...shared.map(
        ({ info }) =>
          `${info.name}${where} has replicas in other accounts, which its figures leave out. A change of its mode or write capacity can reach them too.`,
      ),
    ],
  };
}

/** A lone place that refuses is an error. One of many is named in `unread`. */
export async function discoverFleet(
  places: readonly Place[],
  config: Config,
  isWanted: (name: string) => boolean,
): Promise<Discovery> {
  const progress = startProgress();
  let seen = 0;
  const onTable = (): void => {
    seen++;
    progress.show(() => `Finding tables: ${seen} so far`);
  };
  const inPlace = (place: Place): Promise<Discovery> =>
    discoverIn(place, config, isWanted, onTable).catch((error) => {
      if (place.account === null) throw error;
      return { found: [], unread: [unreadOf(place, error)], problems: [], notes: [] };
    });
  const all = await pMap(places, inPlace, { concurrency: PLACES_AT_ONCE }).finally(progress.end);
  // While a replica is being added, the Region that knows of it has the whole story.
  const found = all
    .flatMap((one) => one.found)
    .sort(
      (a, b) =>
        b.info.replicaRegions.length - a.info.replicaRegions.length || compareText(a.place.region, b.place.region),
    );
  return {
    found: onceEachTable(found, ({ info, place }) => ({ ...info, regions: [place.region, ...info.replicaRegions] })),
    unread: all.flatMap(({ unread }) => unread),
    problems: all.flatMap(({ problems }) => problems),
    notes: all.flatMap(({ notes }) => notes),
  };
}
