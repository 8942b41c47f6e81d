import { createAccount, directClients } from '../support/account.ts';
import { range } from '../support/builders.ts';
import { createStack, during, interceptSlack, throttle } from '../support/stack.ts';

test('an outage on 200 tables is one message to each destination, and so is its end', async () => {
  const slack = interceptSlack();
  const account = createAccount();
  for (const i of range(200)) account.addTable(`t${`${i}`.padStart(3, '0')}`, { capacity: [100, 100] });
  const config = { alerts: { slackParameter: '/tablewise/slack' } };
  const stack = createStack(account, { config, makeClients: directClients });
  await stack.invoke('survey');
  for (const table of account.tables.keys()) throttle(account, table, during(1, 10, 5000));
  await stack.watchUntil(30);
  expect(stack.messages().map(({ alerts }) => alerts.length)).toEqual([200, 200]);
  expect(slack.messages.map(({ text }) => text)).toEqual([
    'CRITICAL on 200 tables: 200 opened',
    'CLOSED on 200 tables: 200 recovered',
  ]);
});
