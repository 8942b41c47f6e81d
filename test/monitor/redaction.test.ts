import { hashText } from '../../shared/base/hash.ts';
import { shortLabel } from '../../shared/heat/key-id.ts';
import { redactedAdvice, redactedIncident, redactedWatch } from '../../shared/monitor/redaction.ts';
import { redactorFor } from '../../shared/store/redactor.ts';
import { findingOf, idle, live } from './live.ts';

const redact = redactorFor('one secret');

test('a label depends on the secret, and is the same for a value however it was stored', () => {
  const long = 'x'.repeat(300);
  const fromFirstRelease = `redacted-${hashText(long).slice(0, 10)}`;
  expect(new Set([long, shortLabel(long), fromFirstRelease, redact(long)].map(redact)).size).toBe(1);
  expect(
    new Set([redact('ada'), redact('bob'), redactorFor('another')('ada'), redactorFor()('ada'), redactorFor()('ada')])
      .size,
  ).toBe(5);
});

test('no key is left anywhere in what a table remembers, and doing it again changes nothing (F27)', () => {
  const { watch } = live(45, { heat: `h${idle(20)}${'g'.repeat(24)}`, throttles: 'C' });
  const hidden = redactedWatch(watch, redact);
  const replaced = JSON.stringify(watch).replace(/(pk='|"pk\\?":\\?")a/g, `$1${redact('a')}`);
  expect([watch.unfiled.length, watch.outbox.length, Object.keys(watch.streaks).length, !!watch.incident]).toEqual([
    1,
    3,
    1,
    true,
  ]);
  expect([hidden, redactedWatch(hidden, redact)]).toEqual([JSON.parse(replaced), hidden]);
});

test('a key with quotes is replaced whole, and one that is only in the words is cut off', () => {
  const [short, long] = [{ pk: "it's" }, { pk: "it's", sk: 'x' }];
  const words = {
    evidence: ["It names pk='other's', with 9 throttles."],
    doNow: [{ text: "Slow pk='it's'." }],
    redesign: ["Split pk='it's' sk='x'."],
  };
  const evidence = [
    findingOf({ key: short, title: "Hot pk='it's' key" }),
    findingOf({ key: long }),
    findingOf({ key: null, ...words }),
  ];
  const [first, , last] = redactedIncident({ active: [], evidence, story: { timeline: [] } }, redact).evidence;
  const label = `pk='${redact("it's")}'`;
  expect(first.title).toBe(`Hot ${label} key`);
  expect(last).toMatchObject({
    key: null,
    evidence: ['It names pk (redacted)'],
    doNow: [{ text: `Slow ${label}.` }],
    redesign: [`Split ${label} sk='${redact('x')}'.`],
  });
});

test('the keys of an event are hidden wherever its advice quotes them, and nothing else changes', () => {
  const adviceWith = (pk, other) => ({
    reason: "name='orders' stays",
    savingMonthlyUsd: 5,
    event: {
      hotKeys: [pk, other].map((value) => ({ key: { pk: value }, share: 0.5 })),
      blockers: [`pk='${pk}' is hot`],
    },
  });
  const hide = (value) => `redacted-${value.repeat(12)}`;
  expect(redactedAdvice(adviceWith('a', 'b'), hide)).toEqual(adviceWith(hide('a'), hide('b')));
  expect(redactedAdvice({ event: null }, hide)).toEqual({ event: null });
});
