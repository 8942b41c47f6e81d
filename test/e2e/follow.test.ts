// The live view in a real terminal, which tmux provides on a socket of the test's own.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellCommand } from '../../shared/base/text.ts';
import { CLI, scratch } from '../support/cli.ts';
import { startAws } from '../support/loopback-aws.ts';
import { addOrders, evenShards, hotIndexShards, hotKeyShard, KEY_RANGE, throttling } from '../why/scenes.ts';

const { path } = scratch();

test.each(['q', 'C-c'])(
  'it redraws in place, fits a smaller window, and %s gives the terminal back',
  async (quitKey) => {
    const aws = await startAws();
    addOrders(aws);
    throttling(aws, KEY_RANGE);
    for (const add of [evenShards, hotKeyShard, hotIndexShards]) add(aws);
    const options = { encoding: 'utf8', cwd: path(), env: { ...process.env, ...aws.env } };
    const tmux = (...args) => execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', path(quitKey), ...args], options);
    const state = () => tmux('display', '-p', '#{alternate_on} #{cursor_flag} #{wrap_flag} #{history_size}').trim();
    async function screenWith(pattern) {
      for (let tries = 0; tries < 300 && !pattern.test(tmux('capture-pane', '-p')); tries++) await sleep(200);
      const screen = tmux('capture-pane', '-p');
      expect(screen).toMatch(pattern);
      return screen;
    }
    const command = shellCommand(process.execPath, CLI, 'why', 'orders', '--follow');
    tmux(
      'new-session',
      '-d',
      '-x',
      '100',
      '-y',
      '40',
      `echo before; ${command}; echo "exit $?"; stty -a | grep -o ' icanon'; read _`,
    );
    try {
      // The verdict names the key only once a clock minute has had five seconds of it.
      const screen = await screenWith(
        /CRITICAL orders is throttling.*\): pk='sku#flash-sale'.*writes +key-range.*950 +█+ +95% +pk='sku#flash-sale'.*by-status +900 +█+·* +90% +status='PENDING'/s,
      );
      expect([screen.match(/Hottest keys/g).length, state()]).toEqual([1, '1 0 0 0']);
      tmux('resize-window', '-x', '80', '-y', '18');
      await screenWith(/^orders · us-east-1.*sku#flash-sale.*PENDING.*Averaged over 5 seconds/s);
      tmux('resize-window', '-x', '100', '-y', '40');
      tmux('send-keys', quitKey);
      expect(await screenWith(/icanon/)).toMatch(/before.*Key: pk='sku#flash-sale'.*Do now.*exit 0/s);
      expect(state()).toMatch(/^0 1 1 /);
    } finally {
      tmux('kill-server');
      aws.close();
    }
  },
);
