import { spawn } from 'node:child_process';
import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Client, Message } from '@geminga/client';
import type { Mode } from './history.ts';

export interface Delivery {
  readonly value: string;
  readonly partition: number;
  /** `LEDGER:ENTRY`. */
  readonly entry: string;
  /** What the door needs to acknowledge it. */
  readonly ticket: unknown;
}

export interface Subscribing {
  readonly name: string;
  readonly topic: string;
  readonly subscription: string;
  readonly mode: Mode;
}

export type Send = (key: string, value: string) => Promise<unknown>;

export interface OpenConsumer {
  hasGivenUp(): boolean;
  /** Resolves with the broker's receipt. */
  acknowledge(deliveries: readonly Delivery[]): Promise<void>;
  close(): Promise<void>;
}

/** A client library, as the workload sees it. Its producers never give up on a send. */
export interface Door {
  produce(options: { name: string; topic: string; batching: boolean }): Promise<Send>;
  subscribe(options: Subscribing, deliver: (delivery: Delivery) => void): Promise<OpenConsumer>;
}

export function grpcDoor(client: Client, onFailure: (error: Error) => void): Door {
  return {
    async produce(options) {
      const producer = await client.createProducer({ ...options, sendTimeoutMs: Infinity });
      return (key, value) => producer.send({ key, value });
    },
    async subscribe(options, deliver) {
      const consumer = await client.subscribe({ ...options, receiverQueueSize: 200 });
      (async () => {
        for await (const message of consumer) {
          const { value, partition = 0, id } = message;
          deliver({
            value: String(value),
            partition,
            entry: `${id.ledgerId}:${id.entryId}`,
            ticket: message,
          });
        }
      })().catch(onFailure);
      return {
        hasGivenUp: () => false,
        acknowledge(deliveries) {
          for (const { ticket } of deliveries) consumer.acknowledge(ticket as Message);
          return consumer.flushAcks();
        },
        close: () => consumer.close(),
      };
    },
  };
}

/** Pulsar's official Go client, in `pulsar-remote`. */
export function pulsarDoor(url: string, logFile: string, onFailure: (error: Error) => void): Door {
  const remote = spawn('pulsar-remote', [url], { stdio: ['pipe', 'pipe', openSync(logFile, 'a')] });
  remote.on('exit', (code) => onFailure(new Error(`Pulsar's client exited with ${code}`)));
  remote.stdin!.on('error', onFailure);
  const calls = new Map<number, (error?: string) => void>();
  const listeners = new Map<string, { deliver(delivery: Delivery): void; end(): void }>();
  createInterface(remote.stdout!).on('line', (line) => {
    const { id, error, consumer, ended, ...delivery } = JSON.parse(line);
    listeners.get(ended)?.end();
    listeners.get(consumer)?.deliver(delivery);
    calls.get(id)?.(error);
    calls.delete(id);
  });

  let callCount = 0;
  const call = (verb: string, fields: object) =>
    new Promise<void>((resolve, reject) => {
      calls.set(++callCount, (error) => (error === undefined ? resolve() : reject(new Error(error))));
      remote.stdin!.write(`${JSON.stringify({ id: callCount, verb, ...fields })}\n`);
    });

  return {
    async produce(options) {
      await call('produce', options);
      return (key, value) => call('send', { name: options.name, key, value });
    },
    async subscribe(options, deliver) {
      const { name } = options;
      let hasEnded = false;
      // The client never answers an acknowledgement that was waiting when the consumer gave up.
      let giveUp: ((error: Error) => void) | undefined;
      const end = () => {
        hasEnded = true;
        giveUp?.(new Error(`${name} has given up`));
        listeners.delete(name);
      };
      listeners.set(name, { deliver, end });
      await call('subscribe', options);
      return {
        hasGivenUp: () => hasEnded,
        acknowledge: (deliveries) =>
          new Promise((resolve, reject) => {
            giveUp = reject;
            call('acknowledge', { name, tickets: deliveries.map(({ ticket }) => ticket) }).then(
              resolve,
              reject,
            );
          }),
        close: () => call('close', { name }),
      };
    },
  };
}
