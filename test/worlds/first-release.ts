// Rewrites a state table as the first release would have left it. test/compatibility.test.ts has real samples.
import { gunzipSync, gzipSync } from 'node:zlib';

const only = (names) => (value) => Object.fromEntries(names.split(' ').map((name) => [name, value[name]]));
const alertOf = only('atMs reason severity incidentId table openedAtMs lastBadMs findings');
const incidentOf = (incident) => ({
  ...only('id table openedAtMs lastBadMs known active evidence closed')(incident),
  announced: incident.announced && only('atMs severity stage')(incident.announced),
});

export function toFirstRelease(account) {
  const items = account.items().filter(({ body }) => body);
  const bodyOf = ({ body }) => JSON.parse(gunzipSync(body.B));
  const past = items.filter(({ pk }) => pk.S.startsWith('incident#')).map(bodyOf);
  const convert = {
    incident: incidentOf,
    'watch-run': only('atMs firstAtMs tables insights digest undelivered problems notes'),
    watch: ({ name, tableId, incident, settled, outbox, streaks }) => {
      const latest = incident ?? past.find(({ id }) => id === settled.at(-1)?.id);
      const waiting = outbox.map(({ alert, to }) => ({ alert: alertOf(alert), to }));
      return {
        name,
        tableId,
        incident: latest ? incidentOf(latest) : null,
        told: latest?.told ?? [],
        outbox: waiting,
        streaks,
      };
    },
  };
  for (const item of items) {
    const kind = item.pk.S.split('#')[0];
    if (kind === 'late') account.call('DeleteItem', { Key: item });
    if (!convert[kind]) continue;
    const body = { B: gzipSync(JSON.stringify(convert[kind](bodyOf(item)))) };
    account.call('PutItem', { Item: { ...item, formatVersion: { N: '1' }, body } });
  }
}
