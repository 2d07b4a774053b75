import type { Socket } from 'node:net';
import { GemingaError } from '@geminga/protocol';
import {
  type CommandName,
  type Commands,
  encodeCommand,
  type Frame,
  FrameWriter,
} from '@geminga/protocol/pulsar';
import {
  type ByteBudget,
  type Clock,
  formatAddress,
  readWithoutAllocating,
  type Share,
  startsTlsHandshake,
} from '@geminga/runtime';
import { type DoorBudgets, outputEvicted } from '../door-budgets.ts';
import type { Flushable, FlushQueue } from './flush-queue.ts';
import { LinkInput } from './link-input.ts';

/** Deliveries stop at this much unsent output. */
export const DELIVERY_BYTES_MAX = 1024 * 1024;
/** Reading stops at this much, which only the answers to a client that never reads can reach. */
export const OUTPUT_BYTES_MAX = 8 * 1024 * 1024;
const LINGER_MS = 1000;
const NOTHING = Buffer.alloc(0);

export interface LinkEvents {
  /** The frame's bytes are reused afterwards. If it throws, the connection is dropped. */
  frame(frame: Frame): void;
  /** The link has become writable again. */
  drained(): void;
  closed(cause: unknown): void;
}

export interface LinkContext {
  readonly clock: Clock;
  readonly flushes: FlushQueue;
  readonly budgets: DoorBudgets;
}

export type PauseReason = 'input' | 'output' | 'requests' | 'relay' | 'closing' | ByteBudget;

/** A socket that carries frames: all that is sent in one turn leaves in one write, with backpressure both ways. */
export class Link implements Flushable {
  /** Set whenever bytes arrive. */
  heard = true;
  /** Called once, after the next bytes or the end of the connection have been dealt with. */
  onNextSign: (() => void) | undefined;
  /** Kept here, like `socketBytes`, since asking the socket for each message shows in profiles. */
  isOpen = true;
  readonly closed: Promise<void>;
  readonly remoteAddress: string;
  readonly socket: Socket;
  readonly input: LinkInput;
  private readonly clock: Clock;
  private readonly flushes: FlushQueue;
  /** Of the budget for all connections' unsent output. */
  private readonly share: Share;
  private readonly frames = new FrameWriter();
  private readonly pauses = new Set<PauseReason>();
  /** What the socket has been given and has not yet passed on. */
  private socketBytes = 0;
  private flushDue: 'no' | 'in turn' | 'this turn' = 'no';
  private wasBackedUp = false;
  private cause: unknown;

  /** `accepted` must be paused. */
  constructor(
    accepted: Socket,
    { clock, flushes, budgets }: LinkContext,
    private readonly events: LinkEvents,
  ) {
    this.clock = clock;
    this.flushes = flushes;
    this.remoteAddress = formatAddress({
      host: accepted.remoteAddress ?? '?',
      port: accepted.remotePort ?? 0,
    });
    this.input = new LinkInput(this, budgets.input, (frame) => {
      if (this.isOpen) events.frame(frame);
    });
    this.share = budgets.output.open({
      roomMade: () => this.offerRoom(),
      evicted: () => {
        // After an ordinary close, the system would go on holding megabytes for the client. TLS has no such call.
        if (this.socket.writable && !('encrypted' in this.socket)) this.socket.resetAndDestroy();
        this.abort(outputEvicted());
      },
    });
    let isFirst = true;
    const take = (chunk: Buffer): void => {
      this.heard = true;
      try {
        if (isFirst && startsTlsHandshake(chunk))
          throw new GemingaError(
            'Malformed',
            'the client speaks TLS, and this broker has no --tls-cert-file',
          );
        isFirst = false;
        if (this.isOpen) this.input.push(chunk);
      } catch (error) {
        this.close(error);
      }
      this.signal();
    };
    const socket = readWithoutAllocating(accepted, take, () =>
      this.input.nextReadLength(this.pauses.size > 0),
    );
    this.socket = socket;
    // A reset or a broken pipe is a client leaving. `close` follows.
    const ended = (): void => void (this.isOpen = false);
    socket.on('error', ended).on('end', ended);
    this.closed = new Promise((resolve) => {
      socket.on('close', () => {
        ended();
        this.input.close();
        this.share.close();
        this.frames.take();
        events.closed(this.cause);
        this.signal();
        resolve();
      });
    });
  }

  get writable(): boolean {
    if (this.unsentBytes < DELIVERY_BYTES_MAX && this.share.maySend()) return this.isOpen;
    this.wasBackedUp = true;
    return false;
  }

  /** We are not listening, through no fault of the client's. */
  get isThrottled(): boolean {
    return this.pauses.size > 0 && !this.pauses.has('output');
  }

  /** For the publish budget, a topic's rate or a tenant's. */
  get waitsForPublishing(): boolean {
    return [...this.pauses].some((reason) => typeof reason !== 'string');
  }

  /** Where to write frames that leave at the end of this turn. */
  get out(): FrameWriter {
    if (this.flushDue !== 'this turn') this.flushes.thisTurn(this);
    this.flushDue = 'this turn';
    return this.frames;
  }

  /** The same stream, for frames that may wait while many other connections are written to. */
  get deliveries(): FrameWriter {
    if (this.flushDue === 'no') {
      this.flushDue = 'in turn';
      this.flushes.inTurn(this);
    }
    return this.frames;
  }

  /** Call it after each entry that is written to `deliveries`. */
  delivered(entryBytes: number): void {
    this.share.holdWith(entryBytes, this.unsentBytes);
  }

  send<Name extends CommandName>(name: Name, body: Commands[Name]): void {
    this.out.append(encodeCommand(name, body));
  }

  /** Call it while a frame is handled. All that follows goes to `onBytes`, whose bytes are reused afterwards. */
  divert(onBytes: (bytes: Buffer) => void): void {
    this.input.reader.divert(onBytes);
  }

  /** Without a number, the protocol's own limit applies again. */
  limitFrames(bytesMax?: number): void {
    this.input.reader.limitFrames(bytesMax);
  }

  /** Returns false if it was paused for that reason already. */
  pause(reason: PauseReason): boolean {
    if (this.pauses.has(reason)) return false;
    this.pauses.add(reason);
    this.socket.pause();
    return true;
  }

  pauseUntilRoom(budget: ByteBudget): void {
    if (this.pause(budget)) budget.whenRoom(() => this.resume(budget));
  }

  /** For a client that is ahead of its rate. */
  pace(budget: ByteBudget): void {
    this.input.pace();
    this.pauseUntilRoom(budget);
  }

  resume(reason: PauseReason): void {
    if (this.pauses.delete(reason) && this.pauses.size === 0) this.socket.resume();
  }

  /** Sends what is queued, if the client takes it soon, and closes. */
  close(cause?: unknown): void {
    this.cause ??= cause;
    this.write();
    this.isOpen = false;
    // Closing with unread input would reset the connection, and could cost the client our last words.
    this.socket.end().resume();
    const linger = this.clock.after(LINGER_MS, () => this.socket.destroy());
    void this.closed.then(() => linger.cancel());
  }

  /** Closes at once, for a client that is no longer there. */
  abort(cause: unknown): void {
    this.cause ??= cause;
    this.isOpen = false;
    this.socket.destroy();
  }

  flush(): void {
    this.flushDue = 'no';
    if (!this.write()) return;
    // The system nearly always takes it all at once, and a callback would cost a tick each time.
    if (this.socket.writableLength === 0) return this.written();
    this.socket.write(NOTHING, this.written);
    this.socketBytes = this.socket.writableLength;
    this.share.hold(this.socketBytes);
    if (this.socketBytes > OUTPUT_BYTES_MAX) this.pause('output');
  }

  private signal(): void {
    const { onNextSign } = this;
    this.onNextSign = undefined;
    onNextSign?.();
  }

  private get unsentBytes(): number {
    return this.frames.byteCount + this.socketBytes;
  }

  /** False if there was nothing to write, or nowhere to. */
  private write(): boolean {
    const { socket } = this;
    const buffers = this.frames.take();
    if (buffers.length === 0 || !socket.writable) return false;
    if (buffers.length > 1) socket.cork();
    for (const buffer of buffers) socket.write(buffer);
    if (buffers.length > 1) socket.uncork();
    return true;
  }

  private readonly written = (): void => {
    this.isOpen &&= this.socket.writable;
    if (!this.isOpen) return;
    this.socketBytes = this.socket.writableLength;
    if (this.socketBytes === 0) this.frames.recycle();
    this.share.progressed();
    this.share.hold(this.unsentBytes);
    if (this.unsentBytes >= DELIVERY_BYTES_MAX) return;
    this.resume('output');
    this.offerRoom();
  };

  private offerRoom(): void {
    if (!this.wasBackedUp || !this.writable) return;
    this.wasBackedUp = false;
    this.events.drained();
  }
}
