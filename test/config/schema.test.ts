import { parseConfig } from '../../shared/config/schema.ts';
import { settingsFor } from '../../shared/config/table-settings.ts';

test('an empty file and empty headings give the defaults', () => {
  expect(parseConfig({ streams: null, tables: { include: null }, alerts: null, thresholds: null })).toEqual(
    parseConfig(null),
  );
  expect(parseConfig({})).toMatchObject({
    tables: { include: ['*'] },
    alerts: { remindAfter: 14_400_000 },
    advice: { switchRule: 'once-daily', throttleBudget: 0.001 },
  });
});

test('overrides apply in order, and only to their tables', () => {
  const config = parseConfig({
    thresholds: { hotSeconds: 10 },
    overrides: [
      { tables: 'etl-*', thresholds: { hotSeconds: 20, warningUnitsPerSecond: 700 } },
      { tables: ['etl-b'], thresholds: { hotSeconds: 30 } },
    ],
  });
  const picked = ['orders', 'etl-a', 'etl-b']
    .map((table) => settingsFor(config, table).thresholds)
    .map(({ hotSeconds, warningUnitsPerSecond }) => [hotSeconds, warningUnitsPerSecond]);
  expect(picked).toEqual([
    [10, 500],
    [20, 700],
    [30, 700],
  ]);
});

test.each([
  [{ stream: [] }, 'unknown key "stream"; the keys here are region, tables, streams'],
  [{ thresholds: { hotSecond: 5 } }, 'thresholds: unknown key "hotSecond"'],
  [{ thresholds: { hotSeconds: 90 } }, 'thresholds.hotSeconds: write a whole number from 1 to 60'],
  [
    { overrides: [{ thresholds: { warningUnitsPerSecond: 900 } }] },
    'overrides[0].thresholds.warningUnitsPerSecond: it is above criticalUnitsPerSecond (800)',
  ],
  [
    { advice: { throttleBudget: 0.1 } },
    'advice.throttleBudget: "0.1" is not a percentage such as 0.1% (write the % sign)',
  ],
  [{ advice: { switchRule: 'daily' } }, 'advice.switchRule: Invalid option: expected one of "once-daily"|"aws"'],
  [{ streams: ['orders-*'] }, 'streams[0].source: write a table name or a stream ARN'],
  [{ alerts: { routes: [{ to: 'pager' }] } }, 'alerts.routes[0].to: no destination is called "pager"; choose from sns'],
  [{ alerts: { routes: [{ to: 'slack' }] } }, 'set alerts.slackParameter'],
  [{ alerts: { remindAfter: 4 } }, 'alerts.remindAfter: "4" is not a duration such as 30m'],
  [{ silences: [{ tables: 'a' }] }, 'silences[0]: give "until", "daily" or "days"'],
  [{ silences: [{ daily: '2am-3am' }] }, 'silences[0].daily: "2am-3am" is not a range such as 02:00-03:30'],
  [{ silences: [{ daily: '02:00-03:00', timeZone: 'Berlin' }] }, 'silences[0].timeZone: write a zone such as'],
  [['a list'], 'expected the keys region'],
])('%j is refused with its path and the remedy', (document, message) =>
  expect(() => parseConfig(document)).toThrow(message),
);

test('a webhook address that was pasted into the file is refused without being repeated', () => {
  const attempt = () => parseConfig({ alerts: { slackParameter: 'https://hooks.example/T0/SECRET' } });
  expect(attempt).toThrow('the address itself is a secret');
  expect(attempt).not.toThrow('SECRET');
});
