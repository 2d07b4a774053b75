import { createServer } from 'node:net';
import { setImmediate as turn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { listen, silentLogger } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import { dialBookie } from '../src/link/client.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test('a link does not keep alive whatever first asked for it', async () => {
  const dial = dialBookie({ clock: new ManualClock(), logger: silentLogger, memberKey: undefined as never });
  const server = createServer((socket) => socket.on('error', () => undefined).resume());
  const port = await listen(server, { host: '127.0.0.1', port: 0 });
  let link;
  class Topic {
    write() {
      link = dial('b0', `127.0.0.1:${port}`);
      return this;
    }
  }
  const topic = new WeakRef(new Topic().write());
  await turn();
  collectGarbage();
  const survivor = topic.deref();
  link.close();
  server.close();
  expect(survivor).toBeUndefined();
});
