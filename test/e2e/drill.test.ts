// What only the built command shows of the drill: its question, and Ctrl-C.
import { STATE_TABLE, startAws } from '../support/loopback-aws.ts';
import { createStack } from '../support/stack.ts';

async function deployed() {
  const aws = await startAws();
  aws.account.addTable(STATE_TABLE);
  aws.account.addTable('orders');
  aws.account.nowMs = Date.now();
  const stack = createStack(aws.account);
  for (const name of ['survey', 'watch']) await stack.invoke(name);
  aws.handlers.CreateTable = ({ TableName }) => aws.account.addTable(TableName, { TableStatus: 'CREATING' });
  aws.handlers.DeleteTable = ({ TableName }) => void aws.account.tables.delete(TableName);
  return aws;
}

test.each(['', 'n\n'])('it states the cost, and after the answer %j makes nothing', async (input) => {
  const aws = await deployed();
  const { status, stdout, stderr } = await aws.cli(['doctor', '--drill'], { input }).finally(aws.close);
  expect(stderr).toMatch(/will be paged.*an estimated \$0\.10 at most.*Go ahead\?/s);
  expect([status, stdout, aws.called('CreateTable')]).toEqual([2, expect.stringContaining('nothing was made'), 0]);
});

test.each([
  ['SIGINT', [], 'y\n'],
  ['SIGTERM', ['--yes'], ''],
])('%s while the table is being made still deletes it', async (signal, flags, input) => {
  const aws = await deployed();
  const { CreateTable } = aws.handlers;
  const onStart = (child) => {
    aws.handlers.CreateTable = (request) => void (child.kill(signal) && CreateTable(request));
  };
  const { status, stdout } = await aws.cli(['doctor', '--drill', ...flags], { input, onStart }).finally(aws.close);
  expect([status, stdout]).toEqual([2, expect.stringMatching(/interrupted.*tablewise-drill-\w+ was deleted/s)]);
  expect([aws.called('DeleteTable'), ...aws.account.tables.keys()]).toEqual([1, STATE_TABLE, 'orders']);
});
