import { execFileSync } from 'node:child_process';
import { contributorInsightsCommand } from '../../shared/change/calls.ts';
import {
  commandIn,
  commandsAsText,
  commandText,
  inTurn,
  scriptLines,
  withProfile,
} from '../../shared/model/command.ts';

const run = (script) => execFileSync('sh', ['-c', `${script}\nexit 0`], { encoding: 'utf8' });

test("a user's text stays one word, whatever it holds", () => {
  const name = `a'b $(echo c); --region x`;
  expect(run(commandText(withProfile(commandIn('eu-west-1', 'printf', '%s\\n', name), 'my shop')))).toBe(
    `${name}\n--region\neu-west-1\n--profile\nmy shop\n`,
  );
});

test('a script that is pasted whole stops at the first call that fails', () => {
  const commands = [commandIn(null, 'echo', 1), commandIn(null, 'false'), commandIn(null, 'echo', 2)];
  expect([run(scriptLines(commands).join('\n')), run(commandText(inTurn(commands)))]).toEqual(['1\n', '1\n']);
});

test('every command of a result gets the profile, and text that only looks like one does not', () => {
  const [command, text] = [commandIn('us-east-1', 'aws', 'sts'), 'aws sts --region us-east-1'];
  expect(commandsAsText(withProfile({ steps: [{ command, text }], key: { calls: text } }, 'shop'))).toEqual({
    steps: [{ command: `${text} --profile shop`, text }],
    key: { calls: text },
  });
});

test('a name that begins with a dash stays the value of its option', () =>
  expect(commandText(contributorInsightsCommand({ name: '--help', region: null }, '-x'))).toContain(
    ' --table-name=--help --index-name=-x ',
  ));
