import { connect, type Socket } from 'node:net';
import { decodeCommand, encodeCommand, type Frame, FrameReader } from '@geminga/protocol/pulsar';
import { PROTOCOL_VERSION } from '@geminga/protocol/pulsar';
import { LOOPBACK } from '../../servers/server-process.ts';

const SEND_RECEIPT = 7;
const MESSAGE = 9;
const SUCCESSES = new Set(['connected', 'producerSuccess', 'success', 'ackResponse']);
const SILENCE_MS_MAX = 60_000;
/** Well within a server's queue of connections that it has not yet accepted. */
const OPENING_AT_ONCE = 250;

/** One for all connections: each read is dealt with before the next begins. */
const readBuffer = Buffer.allocUnsafeSlow(1024 * 1024);

/** The one producer or consumer on a connection. Whatever it throws fails the crowd. */
export interface Role {
  /** A receipt or a message. */
  receive(frame: Frame): void;
  /** All that one read brought has been received. */
  readEnded(): void;
}

interface Waiter {
  readonly isDone: () => boolean;
  readonly resolve: () => void;
  readonly reject: (error: Error) => void;
}

/** Any number of Pulsar connections to one server, each of which costs little. They fail together. */
export class Crowd {
  private readonly lines: Line[] = [];
  private readonly watchdog = setInterval(() => this.checkSilence(), SILENCE_MS_MAX).unref();
  private waiter: Waiter | undefined;
  private failure: Error | undefined;
  private wasSilent = false;

  constructor(readonly port: number) {}

  async connect(): Promise<Line> {
    if (this.failure) throw this.failure;
    const line = new Line(this);
    this.lines.push(line);
    await line.request(
      encodeCommand('connect', { clientVersion: 'geminga-bench', protocolVersion: PROTOCOL_VERSION }),
    );
    return line;
  }

  /** Asks `isDone` now and after every read. */
  until(isDone: () => boolean): Promise<void> {
    this.wasSilent = false;
    return new Promise((resolve, reject) => {
      if (this.failure) reject(this.failure);
      else if (isDone()) resolve();
      else this.waiter = { isDone, resolve, reject };
    });
  }

  heard(): void {
    this.wasSilent = false;
    if (!this.waiter?.isDone()) return;
    this.waiter.resolve();
    this.waiter = undefined;
  }

  fail(error: Error): void {
    if (this.failure) return;
    this.failure = error;
    clearInterval(this.watchdog);
    this.waiter?.reject(error);
    for (const line of this.lines) line.abort(error);
  }

  close(): void {
    this.fail(new Error('the connections are closed'));
  }

  private checkSilence(): void {
    if (this.wasSilent && (this.waiter ?? this.lines.some((line) => line.isAsking)))
      this.fail(new Error(`the server was silent for ${SILENCE_MS_MAX} ms`));
    this.wasSilent = true;
  }
}

/** One connection, with one request at a time. */
export class Line {
  role: Role | undefined;
  private readonly socket: Socket;
  private readonly reader = new FrameReader((frame) => this.receive(frame));
  private asker: Omit<Waiter, 'isDone'> | undefined;
  private failure: Error | undefined;

  constructor(private readonly crowd: Crowd) {
    const onread = { buffer: readBuffer, callback: (count: number) => this.read(count) };
    this.socket = connect({ host: LOOPBACK, port: crowd.port, noDelay: true, onread });
    this.socket.on('error', (error) => crowd.fail(error));
    this.socket.on('close', () => crowd.fail(new Error('the server closed a connection')));
  }

  get isAsking(): boolean {
    return this.asker !== undefined;
  }

  write(bytes: Buffer): void {
    this.socket.write(bytes);
  }

  request(frame: Buffer): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      this.asker = { resolve, reject };
      this.write(frame);
    });
  }

  abort(error: Error): void {
    this.failure = error;
    this.asker?.reject(error);
    this.socket.destroy();
  }

  private read(count: number): boolean {
    try {
      this.reader.push(readBuffer.subarray(0, count));
      this.role?.readEnded();
      this.crowd.heard();
    } catch (error) {
      this.crowd.fail(error as Error);
    }
    return true;
  }

  private receive(frame: Frame): void {
    const { type, bytes, commandStart, commandEnd } = frame;
    if (this.role && (type === SEND_RECEIPT || type === MESSAGE)) return this.role.receive(frame);
    const { name, body } = decodeCommand(type, bytes.subarray(commandStart, commandEnd));
    if (name === 'ping') return this.write(encodeCommand('pong', {}));
    if (!this.asker || !SUCCESSES.has(name) || 'error' in body)
      throw new Error(`the broker sent ${name}${'message' in body ? `: ${body.message}` : ''}`);
    this.asker.resolve();
    this.asker = undefined;
  }
}

/** Opens `count` of something, a group at a time. */
export async function openMany<Opened>(
  count: number,
  open: (index: number) => Promise<Opened>,
): Promise<Opened[]> {
  const opened: Opened[] = [];
  while (opened.length < count) {
    const length = Math.min(OPENING_AT_ONCE, count - opened.length);
    opened.push(...(await Promise.all(Array.from({ length }, (_, index) => open(opened.length + index)))));
  }
  return opened;
}
