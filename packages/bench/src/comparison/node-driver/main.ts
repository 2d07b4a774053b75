import { createInterface } from 'node:readline';
import { parentPort, Worker } from 'node:worker_threads';
import type { Command } from '../driver-protocol.ts';
import { ownClient } from './own-client.ts';
import { Receiver } from './receiver.ts';
import { receiverBehind, serveReceiver } from './receiver-thread.ts';
import { Session } from './session.ts';
import { stub } from './stub.ts';

const client = process.argv[2] === 'stub' ? stub : ownClient;

if (parentPort) serveReceiver(parentPort, new Receiver(client));
else await obeyInput();

async function obeyInput(): Promise<never> {
  // Any failure spoils the measurement. The benchmark reports the last line.
  process.on('uncaughtException', (error) => {
    console.error(error.message);
    process.exit(1);
  });
  // Consumers have a thread of their own, as they do in the other drivers.
  const receiver = receiverBehind(new Worker(process.argv[1] ?? '', { argv: process.argv.slice(2) }));
  let session: Session | undefined;

  for await (const line of createInterface({ input: process.stdin })) {
    const next = JSON.parse(line) as Command;
    let answer: object | undefined;
    if (next.command === 'open') session = await Session.open(next.setup, client, receiver);
    else if (next.command === 'consume') answer = await session?.consume();
    else if (next.command === 'publish') answer = await session?.publish(next.load);
    else await session?.close();
    console.log(JSON.stringify(answer ?? {}));
  }
  process.exit(0);
}
