// The filter policy that the manual gives for a pager, held against real messages.
import { readFileSync } from 'node:fs';
import { snsMessage } from '../../shared/destinations/sns/render.ts';
import { alertNotice } from '../../shared/report/notices/alert.ts';
import { alarmNotice } from '../../shared/report/notices/monitor.ts';
import { PLACE, replayOf, START_MS, traffic, weighing } from '../support/builders.ts';
import { digestOf } from '../support/digest.ts';

const policy = JSON.parse(/^\{ "type": .*"firing".*\}$/m.exec(readFileSync('docs/alerts.md', 'utf8'))[0]);

/** As SNS matches: every key of the policy must be an attribute, with one of the listed values among its own. */
function pages(notice) {
  const attributes = snsMessage(notice, 'json').MessageAttributes;
  const valuesOf = ({ DataType, StringValue } = {}) =>
    DataType === 'String.Array' ? JSON.parse(StringValue) : [StringValue];
  return Object.entries(policy).every(([name, wanted]) =>
    valuesOf(attributes[name]).some((value) => wanted.includes(value)),
  );
}

const [real] = replayOf(
  traffic({ seconds: 5, perSecond: 3 }, () => ({ keys: { pk: 'a' }, values: weighing(300) })),
).alerts;

test.each([
  ['opened critical', true],
  ['worsened critical', true],
  ['reminded critical', true],
  ['opened warning', false],
  ['recovered critical', false],
  ['deleted critical', false],
  ['recovered critical, opened warning', false],
  ['recovered warning, opened critical', true],
])('a message with %s pages: %s', (story, isPaged) => {
  const alerts = story
    .split(', ')
    .map((words) => words.split(' '))
    .map(([reason, severity]) => ({ ...real, reason, severity }));
  expect(pages(alertNotice(alerts, { isReplay: false, hasStream: () => false }))).toBe(isPaged);
});

test("the stack's own alarm pages, but neither its end nor the digest does", () => {
  const alarm = (isFiring) => alarmNotice({ name: 'a', description: 'Stopped.', isFiring, atMs: START_MS }, PLACE);
  expect([alarm(true), alarm(false), digestOf()].map(pages)).toEqual([true, false, false]);
});
