import { connect, type Socket } from 'node:net';
import { LOOPBACK } from '../servers/server-process.ts';

/** More than any one reply. */
const BUFFER_BYTES = 1024 * 1024;
const SILENCE_MS_MAX = 60_000;

/** Handles the whole replies at the start of `bytes`, and returns their length. Throws on a bad one. */
export type Parse = (bytes: Buffer) => number;

interface Waiter {
  readonly step: () => boolean;
  readonly resolve: () => void;
  readonly reject: (error: Error) => void;
}

/** A loopback connection that reads into one buffer, over and over. */
export class Wire {
  private readonly socket: Socket;
  private readonly buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  private filled = 0;
  private waiter: Waiter | undefined;
  private failure: Error | undefined;

  constructor(
    port: number,
    private readonly parse: Parse,
    host = LOOPBACK,
  ) {
    const onread = {
      buffer: () => this.buffer.subarray(this.filled),
      callback: (count: number) => this.received(count),
    };
    this.socket = connect({ host, port, noDelay: true, timeout: SILENCE_MS_MAX, onread });
    this.socket.on('error', (error) => this.fail(error));
    this.socket.on('close', () => this.fail(new Error('the server closed the connection')));
    this.socket.on('timeout', () => {
      if (this.waiter) this.fail(new Error(`the server was silent for ${SILENCE_MS_MAX} ms`));
    });
  }

  write(bytes: Buffer | string): void {
    this.socket.write(bytes);
  }

  /** Calls `step` now and after every read, until it returns true. */
  until(step: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.failure) reject(this.failure);
      else if (step()) resolve();
      else this.waiter = { step, resolve, reject };
    });
  }

  close(): void {
    this.fail(new Error('the connection is closed'));
  }

  private received(count: number): boolean {
    try {
      const end = this.filled + count;
      const parsed = this.parse(this.buffer.subarray(0, end));
      this.buffer.copyWithin(0, parsed, end);
      this.filled = end - parsed;
      if (this.filled === BUFFER_BYTES) throw new Error(`a reply is longer than ${BUFFER_BYTES} bytes`);
      if (this.waiter?.step()) {
        this.waiter.resolve();
        this.waiter = undefined;
      }
    } catch (error) {
      this.fail(error as Error);
    }
    return true;
  }

  private fail(error: Error): void {
    this.failure ??= error;
    this.waiter?.reject(this.failure);
    this.waiter = undefined;
    this.socket.destroy();
  }
}
