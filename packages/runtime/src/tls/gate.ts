import type { Server, Socket } from 'node:net';
import { createServer, type SecureContextOptions, type Server as TlsServer } from 'node:tls';
import type { Clock } from '../clock.ts';
import { startsTlsHandshake } from '../listen.ts';
import { Lobby, type Visit } from '../lobby.ts';
import type { Logger } from '../logger.ts';
import { ThrottledWarnings } from '../throttled-warnings.ts';

/** What is spoken on a port. */
export interface PortProtocol {
  readonly alpn?: string;
  /** Tells a client that speaks plaintext to use TLS. What it has sent is still to be read. */
  readonly refusePlaintext: (socket: Socket) => void;
}

export interface GateOptions {
  readonly protocol: PortProtocol;
  /** Gives the same object until something changes. */
  readonly contextOptions: () => SecureContextOptions;
  readonly acceptsPlaintext: boolean;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Stands between a server and its `connection` listeners, which get each socket once its handshake is done. */
export class TlsGate {
  private readonly listeners: ((socket: Socket) => void)[];
  private readonly handshaker: TlsServer;
  /** By `endsOf`, which is all that a TLS socket is known to share with the one beneath it. */
  private readonly waiting = new Map<string, { readonly socket: Socket; readonly visit: Visit }>();
  private contextOptions: SecureContextOptions;
  private readonly lobby: Lobby;
  /** Some clients say nothing of their failure, so there has to be a warning. */
  private readonly warnings: ThrottledWarnings;

  constructor(
    private readonly server: Server,
    private readonly options: GateOptions,
  ) {
    const { alpn } = options.protocol;
    this.lobby = new Lobby(options.clock);
    this.warnings = new ThrottledWarnings(options.logger, options.clock);
    this.contextOptions = options.contextOptions();
    this.handshaker = createServer({
      ...this.contextOptions,
      ...(alpn !== undefined && { ALPNProtocols: [alpn] }),
      requestCert: this.contextOptions.ca !== undefined,
      rejectUnauthorized: false,
    });
    this.handshaker.on('secureConnection', (socket) => this.admit(socket));
    this.handshaker.on('tlsClientError', ({ message }, socket) => {
      this.warnings.warn({ client: socket.remoteAddress, reason: message }, 'a TLS handshake failed');
      socket.destroy();
    });
    this.listeners = server.listeners('connection') as typeof this.listeners;
    server.removeAllListeners('connection').on('connection', (socket) => this.greet(socket));
  }

  /** Drops the connections that have not been handed on, which would keep the server from closing. */
  close(): void {
    for (const { socket } of this.waiting.values()) socket.destroy();
  }

  private greet(socket: Socket): void {
    const ends = endsOf(socket);
    this.waiting.get(ends)?.socket.destroy();
    this.waiting.set(ends, { socket, visit: this.lobby.enter(socket) });
    // `close` follows an error.
    socket.on('error', () => undefined);
    socket.once('close', () => {
      if (this.waiting.get(ends)?.socket === socket) this.waiting.delete(ends);
    });
    socket.once('readable', () => this.sort(socket));
  }

  private sort(socket: Socket): void {
    const first = socket.read() as Buffer | null;
    if (!first) return void socket.destroy();
    socket.unshift(first);
    if (startsTlsHandshake(first)) return this.shakeHands(socket);
    // Until the next tick, the stream still acts as if it had a `readable` listener.
    process.nextTick((): void => {
      if (socket.destroyed) return;
      if (this.options.acceptsPlaintext) return this.admit(socket);
      const fields = { client: socket.remoteAddress, port: socket.localPort };
      this.warnings.warn(fields, 'refused plaintext at a TLS port');
      this.options.protocol.refusePlaintext(socket);
    });
  }

  private shakeHands(socket: Socket): void {
    const latest = this.options.contextOptions();
    if (latest !== this.contextOptions) this.handshaker.setSecureContext((this.contextOptions = latest));
    this.handshaker.emit('connection', socket);
  }

  private admit(socket: Socket): void {
    const ends = endsOf(socket);
    const waiting = this.waiting.get(ends);
    if (!waiting || waiting.socket.destroyed) return void socket.destroy();
    waiting.visit.leave();
    this.waiting.delete(ends);
    for (const listener of this.listeners) listener.call(this.server, socket);
  }
}

function endsOf({ remoteAddress, remotePort, localAddress }: Socket): string {
  return [remoteAddress, remotePort, localAddress].join(' ');
}
