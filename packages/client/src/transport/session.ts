import { connect as connectHttp2, type ClientHttp2Session, type ClientHttp2Stream } from 'node:http2';
import type { OutgoingHttpHeaders } from 'node:http2';
import { connect, type Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { explainHandshake, type Tls } from '../access/tls.ts';
import { hostAndPortOf } from '../sockets.ts';

/** What the broker can send ahead on one call, and so what a call that is not being read can hold. */
const CALL_WINDOW_BYTES = 2 * 1024 * 1024;
const CONNECTION_WINDOW_BYTES = 8 * 1024 * 1024;
/** While there are calls, the broker is pinged this often, and given up on if it takes as long again to answer. */
const KEEPALIVE_MS = 10_000;
/** How long each of a name's addresses but the last gets. */
const ADDRESS_PATIENCE_MS = 1000;
const STREAM_ID_MAX = 2 ** 31 - 1;
/** Pulsar's port and the HTTP port are easily given by mistake. */
const NO_GRPC_HINT = " (it gave no answer in gRPC, for which a broker's default port is 6660)";

export interface Failure {
  readonly reason: string;
  /** The two ends could not agree on TLS. */
  readonly isHandshake?: boolean;
}

export interface SessionListener {
  /** The broker has shown that it speaks HTTP/2. */
  ready(): void;
  /** It takes no more calls. Those that it has may still finish. It can be reported again. */
  retired(failure: Failure): void;
  closed(): void;
}

/** One HTTP/2 connection. Once it is ready, it keeps the process alive only while it has calls. */
export class Session {
  isReady = false;

  private readonly socket: Socket;
  private readonly http2: ClientHttp2Session;
  private callCount = 0;
  private keepalive: NodeJS.Timeout | undefined;
  private hasConnected = false;
  private isPingOwed = false;
  private isDestroyed = false;

  constructor(
    address: string,
    tls: Tls | undefined,
    private readonly listener: SessionListener,
  ) {
    const options = {
      ...hostAndPortOf(address),
      noDelay: true,
      autoSelectFamilyAttemptTimeout: ADDRESS_PATIENCE_MS,
    };
    const socket = tls ? tls.connect(options) : connect(options);
    this.socket = socket;
    socket.once('connect', () => (this.hasConnected = true));
    // Before HTTP/2's own listener, which reports less.
    socket.on('error', (error: Error) => listener.retired(this.explain(error)));
    // Each request names its authority, as not every address makes a URL.
    this.http2 = connectHttp2(tls ? 'https://localhost' : 'http://localhost', {
      createConnection: () => socket,
      settings: { initialWindowSize: CALL_WINDOW_BYTES, enablePush: false },
      // The callers have budgets of their own. At this limit, which is in megabytes, Node would refuse streams.
      maxSessionMemory: 2 ** 31 - 1,
    });
    this.http2.once('remoteSettings', () => this.becomeReady());
    this.http2.on('goaway', () => listener.retired({ reason: 'the broker is closing the connection' }));
    this.http2.on('error', (error: Error) => listener.retired(this.explain(error)));
    socket.on('close', () => {
      this.destroy();
      listener.retired(this.explain(new Error('the connection was closed')));
      listener.closed();
    });
  }

  get takesCalls(): boolean {
    return !this.isDestroyed && !this.http2.closed && !this.http2.destroyed;
  }

  request(headers: OutgoingHttpHeaders): ClientHttp2Stream {
    const stream = this.http2.request(headers);
    if (this.callCount++ === 0) this.socket.ref();
    if ((stream.id ?? 0) >= STREAM_ID_MAX) this.http2.close();
    return stream;
  }

  /** Once for each request. */
  endCall(): void {
    if (--this.callCount === 0) this.socket.unref();
  }

  /** Waits for no answer, so that a frozen peer cannot keep the process from exiting. */
  destroy(): void {
    this.isDestroyed = true;
    clearInterval(this.keepalive);
    // Whoever awaited a response runs while nghttp2 is still reading its frame. Node would free the stream under it.
    setImmediate(() => {
      this.http2.destroy();
      this.socket.destroy();
    });
  }

  private explain(error: Error): Failure {
    const { socket } = this;
    const reason = socket instanceof TLSSocket && !this.isReady ? explainHandshake(socket, error) : undefined;
    if (reason !== undefined) return { reason, isHandshake: true };
    const hint = this.hasConnected && !this.isReady ? NO_GRPC_HINT : '';
    return { reason: describe(error) + hint, isHandshake: false };
  }

  private becomeReady(): void {
    if (this.isDestroyed || this.http2.destroyed) return;
    this.isReady = true;
    this.http2.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
    this.socket.unref();
    // Timers run before I/O, so a process that was busy first looks whether the answer has come.
    this.keepalive = setInterval(() => setImmediate(() => this.ping()), KEEPALIVE_MS).unref();
    this.listener.ready();
  }

  private ping(): void {
    if (this.isPingOwed) return this.destroy();
    if (this.callCount === 0 || this.http2.destroyed) return;
    this.isPingOwed = true;
    // After a GOAWAY, Node fails each ping without sending it. The calls that are left then have until the next.
    this.http2.ping((error) => (this.isPingOwed = error !== null));
  }
}

/** A name with several addresses fails with an error for each. */
function describe(error: Error): string {
  return error instanceof AggregateError ? describe(error.errors.at(-1) as Error) : error.message;
}
