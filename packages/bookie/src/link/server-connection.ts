import type { Socket } from 'node:net';
import type { MemberKey } from '@geminga/metadata';
import { GemingaError, quote } from '@geminga/protocol';
import {
  oncePerTurn,
  readWithoutAllocating,
  sharedBuffers,
  startsTlsHandshake,
  type ByteBudget,
  type Clock,
  type Lobby,
  type Logger,
  type ThrottledWarnings,
  type Timer,
  type Visit,
} from '@geminga/runtime';
import Denque from 'denque';
import type { BookieApi } from '../api.ts';
import { MIB } from '../settings.ts';
import { writeAnswer, type Answer } from './answers.ts';
import { costOf, readCalls, type Call } from './calls.ts';
import { FrameReader, FrameWriter, LIMITS, type Frame } from './frames.ts';
import {
  LINK_VERSION,
  newNonce,
  readHello,
  statementOf,
  writeRefusal,
  writeWelcome,
  type Exchange,
  type Greeting,
} from './handshake.ts';
import { channelBindingOf, send, tune } from './wire.ts';

/** How long a connection that is closing has to finish its calls and deliver their answers. */
const CLOSE_GRACE_MS = 3_000;
const READS_AT_ONCE = 4;
const WAITING_READ_BYTES_MAX = 4 * MIB;
const UNSENT_BYTES_MAX = 4 * MIB;

export interface ServerContext {
  /** The bookie with that id, if it is here and serving. */
  readonly find: (bookieId: string) => BookieApi | undefined;
  /** Undefined until the metadata store has been reached. */
  readonly memberKey: () => MemberKey | undefined;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** What all of a port's connections have in common. */
export interface SharedByConnections {
  /** Appends, fences and deletions that are not synced yet. */
  readonly writeBudget: ByteBudget;
  readonly lobby: Lobby;
  readonly warnings: ThrottledWarnings;
}

/** Serves one connection. When any budget is used up it is not read, which slows its sender. */
export class ServerConnection {
  readonly socket: Socket;
  private readonly input = new FrameReader((frame) => this.receive(frame), sharedBuffers);
  private readonly output = new FrameWriter();
  private readonly flushSoon: () => void;
  private readonly waitingReads = new Denque<() => void>();
  /** From the caller's first Hello on. */
  private exchange: Exchange | undefined;
  /** Once the caller has proved that it is a member. */
  private bookie: { readonly id: string; readonly api: BookieApi } | undefined;
  private unansweredCount = 0;
  private runningReadCount = 0;
  private readBytes = 0;
  private isWriter = false;
  private isClosing = false;
  private deadline: Timer | undefined;
  private readonly visit: Visit;
  private readonly writeBudget: ByteBudget;
  private readonly warnings: ThrottledWarnings;

  /** `accepted` must be paused. */
  constructor(
    accepted: Socket,
    private readonly context: ServerContext,
    { writeBudget, lobby, warnings }: SharedByConnections,
  ) {
    this.writeBudget = writeBudget;
    this.warnings = warnings;
    const socket = (this.socket = readWithoutAllocating(accepted, (chunk) => this.read(chunk)));
    this.flushSoon = oncePerTurn(context.clock, () => {
      send(this.output, socket);
      this.adjust();
    });
    this.visit = lobby.enter(socket);
    tune(socket);
    socket.on('drain', this.adjust);
    socket.on('error', (err) => context.logger.debug({ err }, 'a connection to the ledger link failed'));
    socket.on('close', () => {
      this.isClosing = true;
      this.deadline?.cancel();
      this.waitingReads.clear();
    });
  }

  /** Takes no more calls, and answers those that it has. */
  close(): void {
    if (this.isClosing) return;
    this.isClosing = true;
    this.deadline = this.context.clock.after(CLOSE_GRACE_MS, () => this.socket.destroy());
    this.flushSoon();
  }

  private get isCongested(): boolean {
    return this.socket.writableLength + this.output.waitingBytes >= UNSENT_BYTES_MAX;
  }

  private read(chunk: Buffer): void {
    if (this.isClosing) return;
    try {
      this.input.push(chunk);
    } catch (error) {
      const isTls = !this.exchange && startsTlsHandshake(chunk);
      const message = isTls
        ? 'it speaks TLS, and this bookie has no --tls-cert-file'
        : GemingaError.from(error).message;
      this.warnings.warn({ peer: this.socket.remoteAddress }, `closing a connection: ${message}`);
      this.close();
    }
    this.adjust();
  }

  private receive(frame: Frame): void {
    const { bookie } = this;
    if (this.isClosing) return;
    if (!bookie) this.greet(readHello(frame));
    else if (this.context.find(bookie.id) !== bookie.api) this.close();
    else {
      const served = readCalls(frame).map(({ id, call }) => this.serve(bookie.api, id, call));
      void Promise.all(served).then(() => sharedBuffers.give(frame.body));
    }
  }

  private greet(hello: Greeting): void {
    try {
      writeWelcome(this.output, this.exchange ? this.admit(this.exchange, hello) : this.challenge(hello));
    } catch (error) {
      writeRefusal(this.output, GemingaError.from(error));
      this.close();
    }
    send(this.output, this.socket);
  }

  private challenge({ version, bookieId, nonce: callerNonce }: Greeting): Partial<Greeting> {
    if (version !== LINK_VERSION) {
      throw new GemingaError('NotImplemented', `it speaks link version ${LINK_VERSION}, not ${version}`);
    }
    const bookieNonce = newNonce();
    this.exchange = { bookieId, callerNonce, bookieNonce, channelBinding: channelBindingOf(this.socket) };
    return { nonce: bookieNonce };
  }

  private admit(exchange: Exchange, { proof }: Greeting): Partial<Greeting> {
    const { bookieId } = exchange;
    const key = this.context.memberKey();
    if (!key) throw new GemingaError('Unavailable', 'it has not reached the metadata store yet');
    if (!key.accepts(proof, ...statementOf('caller', exchange))) {
      key.doubt();
      this.warnings.warn({ peer: this.socket.remoteAddress }, 'refused a caller that is not a member');
      throw new GemingaError(
        'Unauthenticated',
        "it serves only its cluster's members, and the proof of that failed",
      );
    }
    const api = this.context.find(bookieId);
    // Another bookie would call the entries of the one that was asked for absent.
    if (!api) throw new GemingaError('NotFound', `no bookie ${quote(bookieId)} is serving at this address`);
    this.bookie = { id: bookieId, api };
    this.input.limits = LIMITS.calls;
    this.visit.leave();
    return { proof: key.prove(...statementOf('bookie', exchange)) };
  }

  private async serve(api: BookieApi, id: number, call: Call): Promise<void> {
    const isRead = call.verb === 'read' || call.verb === 'holdings' || call.verb === 'census';
    const cost = costOf(call);
    this.unansweredCount++;
    if (isRead) this.readBytes += cost;
    else this.writeBudget.take(cost);
    this.isWriter ||= !isRead;

    let answer: Answer;
    try {
      answer = (await this.perform(api, call)) as Answer;
    } catch (error) {
      answer = GemingaError.from(error);
    }
    writeAnswer(this.output, id, answer);
    this.flushSoon();

    this.unansweredCount--;
    if (isRead) this.readBytes -= cost;
    else this.writeBudget.release(cost);
    if (isRead) this.startReads();
  }

  private perform(api: BookieApi, call: Call): Promise<unknown> {
    switch (call.verb) {
      case 'append':
        return api.append(call.request);
      case 'fence':
        return api.fence(call.ledgerId);
      case 'delete':
        return api.deleteLedgers(call.ledgerIds);
      case 'holdings':
        return this.inTurn(() => api.holdings(call.ledgerIds));
      case 'census':
        return this.inTurn(() => api.census());
      case 'read': {
        const read = (): Promise<unknown> => this.inTurn(() => api.read({ ...call.request, fence: false }));
        // Fences do not wait for a turn, so that the thousands of a failover share a few syncs.
        return call.request.fence ? api.fence(call.request.ledgerId).then(read) : read();
      }
    }
  }

  private async inTurn(read: () => Promise<unknown>): Promise<unknown> {
    await new Promise<void>((start) => {
      this.waitingReads.push(start);
      this.startReads();
    });
    try {
      return await read();
    } finally {
      this.runningReadCount--;
    }
  }

  private startReads(): void {
    while (this.runningReadCount < READS_AT_ONCE && !this.isCongested && !this.socket.destroyed) {
      const start = this.waitingReads.shift();
      if (!start) return;
      this.runningReadCount++;
      start();
    }
  }

  private readonly adjust = (): void => {
    const { socket, writeBudget } = this;
    this.startReads();
    if (this.isClosing) {
      // Input is read and dropped: a socket that closes with some unread takes its last answers with it.
      socket.resume();
      if (this.unansweredCount > 0) return;
      send(this.output, socket);
      socket.end();
    } else if (this.isWriter && writeBudget.exhausted) {
      socket.pause();
      writeBudget.whenRoom(this.adjust);
    } else if (this.isCongested || this.readBytes >= WAITING_READ_BYTES_MAX) socket.pause();
    else socket.resume();
  };
}
