import { connect, type Socket } from 'node:net';
import type { Mirror } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import { type Clock, type ListenAddress, parseAddress, type Timer } from '@geminga/runtime';
import type { Tls } from '@geminga/runtime/tls';
import type { BrokerRecord } from '../ownership/records.ts';
import { addressIn, isSecure } from '../ownership/urls.ts';
import type { Link } from './link.ts';

/** It runs until the target speaks, since a frozen process still accepts. Clients give up after 10 s. */
const CONNECT_TIMEOUT_MS = 5000;
/** The last answers of a broker that left in good order may arrive just after the news that it has left. */
const DEPARTURE_GRACE_MS = 250;
/** Time for the receipts of what has been passed on. The client would send those messages again. */
const DRAIN_MS = 500;
/** Time for the target to take the client's last acknowledgements. */
const LINGER_MS = 1000;
/** Finds out a target that is cut off from us but keeps its lease. */
const TCP_KEEP_ALIVE_MS = 30_000;

export interface RelayTarget {
  readonly brokers: Mirror<BrokerRecord>;
  readonly brokerId: string;
  readonly incarnation: string;
  readonly address: ListenAddress;
  readonly tls: Tls | undefined;
}

/** The registered broker whose Pulsar address is exactly `name`. Clients reach nothing else through us. */
export function findTarget(
  brokers: Mirror<BrokerRecord>,
  name: string,
  tls: Tls | undefined,
): RelayTarget | undefined {
  for (const [brokerId, { value }] of brokers.records) {
    if (addressIn(value.pulsarUrl) !== name) continue;
    const address = parseAddress(name);
    return (
      address && {
        brokers,
        brokerId,
        incarnation: value.incarnation,
        address,
        tls: tls?.toward(isSecure(value.pulsarUrl)),
      }
    );
  }
  return undefined;
}

/** Carries a client's bytes to another broker and back, unread. Each side goes at the pace of the other. */
export class Relay {
  /** The connection to the target has ended. */
  readonly closed: Promise<void>;
  private readonly socket: Socket;
  private readonly timers: Timer[] = [];
  private hasAnswered = false;
  private cause: GemingaError | undefined;

  /** `greeting` stands for the frame that `link` is reading. `refuse` ends a client that has heard nothing. */
  constructor(
    private readonly link: Link,
    { brokers, brokerId, address, tls }: RelayTarget,
    greeting: Buffer,
    private readonly clock: Clock,
    refuse: (reason: GemingaError) => void,
  ) {
    const failure = (why: string): GemingaError =>
      new GemingaError('Unavailable', `cannot relay to broker ${brokerId}: ${why}`);
    const socket = tls?.connect(address) ?? connect(address);
    socket.setNoDelay(true).setKeepAlive(true, TCP_KEEP_ALIVE_MS);
    this.socket = socket;
    const abortAfter = (delayMs: number, why: string): Timer =>
      this.after(delayMs, () => {
        this.cause ??= failure(why);
        socket.destroy();
      });

    const timeout = abortAfter(CONNECT_TIMEOUT_MS, `no answer within ${CONNECT_TIMEOUT_MS / 1000} s`);
    const departure = brokers.changed.subscribe((id, now, before) => {
      if (id !== brokerId || now?.leaseId === before?.leaseId) return;
      departure.cancel();
      abortAfter(DEPARTURE_GRACE_MS, 'it has left the cluster');
    });

    socket.write(greeting);
    link.divert((bytes) => {
      // The link's next read overwrites these bytes.
      if (socket.writable && !socket.write(Buffer.from(bytes))) link.pause('relay');
    });
    socket.on('drain', () => link.resume('relay'));

    socket.once('data', () => {
      this.hasAnswered = true;
      timeout.cancel();
    });
    socket.on('data', (bytes: Buffer) => {
      if (!link.isOpen) return;
      link.out.append(bytes);
      link.delivered(bytes.length);
      if (!link.writable) socket.pause();
    });

    socket.on('error', (error) => (this.cause ??= failure(error.message)));
    this.closed = new Promise((resolve) => {
      socket.on('close', () => {
        departure.cancel();
        for (const timer of this.timers) timer.cancel();
        resolve();
        if (!link.isOpen) return;
        if (this.hasAnswered) link.close(this.cause);
        else refuse(this.cause ?? failure('it closed the connection'));
      });
    });
  }

  clientDrained(): void {
    this.socket.resume();
  }

  clientLeft(): void {
    this.socket.end().resume();
    this.after(LINGER_MS, () => this.socket.destroy());
  }

  /** Passes on no more requests, and closes once the last ones should have been answered. */
  close(): void {
    this.link.pause('closing');
    this.after(DRAIN_MS, () => this.link.close());
  }

  private after(delayMs: number, action: () => void): Timer {
    const timer = this.clock.after(delayMs, action);
    if (this.socket.destroyed) timer.cancel();
    this.timers.push(timer);
    return timer;
  }
}
