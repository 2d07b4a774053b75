import { createReadStream, createWriteStream, type WriteStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { finished } from 'node:stream/promises';

export type Mode = 'exclusive' | 'failover' | 'shared' | 'key_shared';

/** What the clients did and saw. A `message` is its name, or for one that arrived garbled, its text. */
export type Happening =
  | { type: 'subscribed'; topic: string; subscription: string; mode: Mode }
  | { type: 'sent'; message: string; topic: string; producer: string; key: string }
  | { type: 'confirmed'; message: string }
  | { type: 'opening'; consumer: string; topic: string; subscription: string }
  | { type: 'received'; consumer: string; message: string; partition: number; entry: string }
  /** The broker's receipt for these acknowledgements has arrived. */
  | { type: 'acknowledged'; consumer: string; messages: string[] }
  /** A partition's log, or its rows in the table, as they were read at the end. */
  | { type: 'read'; source: 'log' | 'table'; topic: string; partition: number; messages: string[] }
  | { type: 'fault'; kind: string; detail: string }
  | { type: 'healed' }
  /** What must not happen either: a server that exits, a send that fails, a repair that never ends. */
  | { type: 'trouble'; what: string };

export type Event = Happening & { atMs: number };

/** One process records everything, so the order of the lines is the order of events. */
export class Recorder {
  private readonly file: WriteStream;

  constructor(path: string) {
    this.file = createWriteStream(path);
  }

  record(happening: Happening): void {
    if (this.file.writableEnded) return;
    const atMs = Math.round(performance.timeOrigin + performance.now());
    this.file.write(`${JSON.stringify({ atMs, ...happening })}\n`);
  }

  close(): Promise<void> {
    return finished(this.file.end());
  }
}

export async function* readHistory(path: string): AsyncGenerator<Event> {
  for await (const line of createInterface(createReadStream(path))) yield JSON.parse(line);
}
