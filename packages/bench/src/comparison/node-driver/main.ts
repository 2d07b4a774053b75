import { createInterface } from 'node:readline';
import type { Command } from '../driver-protocol.ts';
import { openOwnClient } from './own-client.ts';
import { Session } from './session.ts';
import { openStub } from './stub.ts';

const openClient = process.argv[2] === 'stub' ? openStub : openOwnClient;
let session: Session | undefined;

// Any failure spoils the measurement. The benchmark reports the last line.
process.on('uncaughtException', (error) => {
  console.error(error.message);
  process.exit(1);
});

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify((await obey(JSON.parse(line) as Command)) ?? {}));
}
process.exit(0);

async function obey(next: Command): Promise<unknown> {
  switch (next.command) {
    case 'open':
      session = await Session.open(next.setup, openClient);
      return undefined;
    case 'consume':
      return session?.consume();
    case 'publish':
      return session?.publish(next.load);
    case 'close':
      return session?.close();
  }
}
