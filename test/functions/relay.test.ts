import { HOUR, MINUTE } from '../support/builders.ts';
import { alarmEvent, interceptSlack } from '../support/stack.ts';
import { failDuring, setUp, WITH_SLACK } from './scenes.ts';

describe("the stack's own alarms", () => {
  const PAGER = 'arn:aws:sns:us-east-1:123456789012:pager';
  const config = { alerts: { ...WITH_SLACK.alerts, destinations: { pager: { sns: PAGER } } } };

  test('reach every destination while the state table and CloudWatch are down, and say when they clear', async () => {
    const slack = interceptSlack();
    const { account, stack } = await setUp({ config });
    failDuring(account, 0, 9, (call, pk) => pk || call === 'GetMetricData');
    for (const [state, previous] of [
      ['OK', 'INSUFFICIENT_DATA'],
      ['ALARM', 'OK'],
      ['OK', 'ALARM'],
    ])
      await stack.invoke('relay', alarmEvent(state, previous, account.nowMs));
    expect(slack.messages.map(({ text }) => text)).toEqual([
      'MONITOR: tablewise has stopped watching.',
      'CLEARED: the alarm "tablewise has stopped watching" is over',
    ]);
    expect(
      account.published.map(
        ({ TopicArn, MessageAttributes }) => `${TopicArn === PAGER} ${MessageAttributes.reason.StringValue}`,
      ),
    ).toEqual(['false alarm', 'true alarm', 'false cleared', 'true cleared']);
  });

  test.each([
    [MINUTE, 200, 1],
    [24 * HOUR, 404, 0],
  ])('are tried again, for a day, where they were not accepted (%d ms later)', async (laterMs, status, heard) => {
    const slack = Object.assign(interceptSlack(), { status: 404 });
    const { account, stack } = await setUp({ config });
    await stack.invoke('relay', alarmEvent('ALARM', 'OK', account.nowMs));
    [slack.status, account.nowMs] = [status, account.nowMs + laterMs];
    await stack.invoke('relay', { Records: [{ body: account.relayed.pop() }] });
    expect([slack.messages.length, account.published.length, account.relayed]).toEqual([heard, 2, []]);
  });
});

test('an alarm that Slack did not take never arrives after its own clearing', async () => {
  const slack = Object.assign(interceptSlack(), { status: 404 });
  const { account, stack } = await setUp({ config: WITH_SLACK });
  await stack.invoke('relay', alarmEvent('ALARM', 'OK', account.nowMs));
  [slack.status, account.alarmState] = [200, 'OK'];
  await stack.invoke('relay', alarmEvent('OK', 'ALARM', account.nowMs));
  await stack.invoke('relay', { Records: [{ body: account.relayed.pop() }] });
  expect(slack.messages.map(({ text }) => text.split(':')[0])).toEqual(['CLEARED']);
});

test.each([
  [
    'tablewise-prod-HeatErrorsAlarm',
    /^MONITOR: The tablewise heat function is failing or timing out\.$/,
    '/aws/lambda/tablewise-prod-heat',
  ],
  ['tablewise-prod-UnknownAlarm', /^MONITOR: tablewise-prod-UnknownAlarm/, 'Version 2.0. Of it.'],
])('%s is known by its name, and its description is only ever quoted whole', async (alarmName, title, detail) => {
  const { account, stack } = await setUp();
  const event = alarmEvent('ALARM', 'OK', account.nowMs, 'Version 2.0. Of it.');
  await stack.invoke('relay', { ...event, alarmData: { ...event.alarmData, alarmName } });
  const [{ text }] = stack.messages('monitor');
  expect([text[0], text.join('\n')]).toEqual([expect.stringMatching(title), expect.stringContaining(detail)]);
});
