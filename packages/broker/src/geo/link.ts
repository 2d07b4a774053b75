import { isIP } from 'node:net';
import { GemingaError, quote } from '@geminga/protocol';
import { BROKER_CHANNEL_OPTIONS, ERROR_CODE_TRAILER, fromErrorDetail } from '@geminga/protocol/grpc';
import { type Init, type replication, replicationService } from '@geminga/protocol/grpc';
import { ByteBudget, type Clock, parseAddress, type Timer } from '@geminga/runtime';
import { FreshTlsCredentials } from '@geminga/runtime/grpc-tls';
import * as grpc from '@grpc/grpc-js';
import type { PeerAccess } from '../cluster/peer-access.ts';
import { TenantWindow } from './tenant-window.ts';

/** What all of a broker's topics may have on the way to one peer. */
const WINDOW_BYTES = 32 * 1024 * 1024;
const RETRY_MS_MIN = 50;
const RETRY_MS_MAX = 1000;
/** grpc-js sets no limit, and its keep-alive begins only once it has connected. */
const CONNECT_MS_MAX = 5000;
/** Calls that start within this time share one reading of the credentials. */
const ACCESS_MS_MAX = 250;

const CHANNEL_OPTIONS: grpc.ChannelOptions = {
  ...BROKER_CHANNEL_OPTIONS,
  'grpc.keepalive_time_ms': 10_000,
  // A ping waits behind all that has been written, and the way may be slow.
  'grpc.keepalive_timeout_ms': 20_000,
};

/** A buffer is a request that is encoded already. */
export type DialedCall = grpc.ClientDuplexStream<
  Init<replication.ReplicateRequest> | Buffer,
  replication.ReplicateResponse
>;

const { path, requestSerialize, responseDeserialize } = replicationService.replicate;

function serialize(request: Init<replication.ReplicateRequest> | Buffer): Buffer {
  return Buffer.isBuffer(request) ? request : requestSerialize(request);
}

/** One connection to one of the peer's addresses. */
export interface Line {
  readonly client: grpc.Client;
  readonly address: string;
  readonly isTls: boolean;
  /** For connecting. */
  readonly deadline: Timer;
}

/** Wants a call to the peer. */
export interface Dialer {
  waiting(reason: GemingaError): void;
  connected(call: DialedCall, line: Line): void;
}

/**
 * The connection to one peer, which all topics share. While the peer is away they wait here, and one at a time
 * tries to reach it. So an outage costs one timer, however many topics there are.
 */
export class PeerLink {
  private readonly window = new ByteBudget(WINDOW_BYTES);
  private readonly tenantWindows = new Map<string, { readonly window: TenantWindow; users: number }>();
  private readonly dialers = new Set<Dialer>();
  private line: Line | undefined;
  private addressIndex = 0;
  private access: { readonly read: Promise<PeerAccess>; readonly atMs: number } | undefined;
  private latest: PeerAccess | undefined;
  /** Why the peer counts as away. */
  private outage: GemingaError | undefined;
  private retry: Timer | undefined;
  private retryMs = RETRY_MS_MIN;
  private isClosed = false;

  constructor(
    readonly cluster: string,
    private readonly readAccess: () => Promise<PeerAccess>,
    private readonly clock: Clock,
  ) {}

  takeWindow(tenant: string): TenantWindow {
    const shared = this.tenantWindows.get(tenant) ?? { window: new TenantWindow(this.window), users: 0 };
    this.tenantWindows.set(tenant, shared);
    shared.users++;
    return shared.window;
  }

  /** Once for each `takeWindow`. */
  returnWindow(tenant: string): void {
    const shared = this.tenantWindows.get(tenant);
    if (shared && --shared.users === 0) this.tenantWindows.delete(tenant);
  }

  /** The dialer hears nothing before this returns. */
  dial(dialer: Dialer): void {
    this.dialers.add(dialer);
    if (!this.outage) return void this.serve(dialer);
    this.clock.defer(() => this.outage && this.dialers.has(dialer) && dialer.waiting(this.outage));
    this.retryLater();
  }

  forget(dialer: Dialer): void {
    this.dialers.delete(dialer);
  }

  /** The peer has answered a call, if only to refuse it. */
  reached(): void {
    if (!this.outage) return;
    this.outage = undefined;
    this.retryMs = RETRY_MS_MIN;
    for (const dialer of this.dialers) void this.serve(dialer);
  }

  /** Says why a call ended, and whether that is because the peer cannot be reached. */
  ended(
    line: Line,
    { code, details, metadata }: grpc.StatusObject,
  ): { reason: GemingaError; isAway: boolean } {
    const [ours] = metadata.get(ERROR_CODE_TRAILER);
    const hasOthers = (this.latest?.addresses.length ?? 0) > 1;
    if (ours !== undefined) {
      const reason = fromErrorDetail({ code: ours.toString(), message: details });
      // Another address may do better, or a connection with a newer certificate.
      if (reason.code === 'Unauthenticated' || (reason.code === 'Unavailable' && hasOthers))
        this.retire(line);
      this.reached();
      return { reason, isAway: false };
    }
    const reason = this.unreachable(line, code === grpc.status.OK ? 'it ended the call' : details);
    const isAway = line.client.getChannel().getConnectivityState(false) !== grpc.connectivityState.READY;
    if (isAway) this.lose(line, reason);
    // A proxy keeps its connection up with no broker behind it.
    else if (hasOthers) this.retire(line);
    return { reason, isAway };
  }

  /** Its record has changed. */
  reset(): void {
    this.access = undefined;
    if (this.line) this.retire(this.line);
    this.retry?.cancel();
    this.retry = undefined;
    this.retryMs = RETRY_MS_MIN;
    if (this.outage) this.retryLater();
  }

  close(): void {
    this.isClosed = true;
    this.dialers.clear();
    this.reset();
  }

  private async serve(dialer: Dialer): Promise<void> {
    try {
      const access = (this.latest = await this.currentAccess());
      if (!this.dialers.has(dialer)) return;
      const line = this.lineFor(access);
      const metadata = new grpc.Metadata();
      if (access.token !== undefined) metadata.set('authorization', `Bearer ${access.token}`);
      const call = line.client.makeBidiStreamRequest(path, serialize, responseDeserialize, metadata);
      this.dialers.delete(dialer);
      dialer.connected(call, line);
    } catch (error) {
      this.noteOutage(GemingaError.from(error));
    }
  }

  private currentAccess(): Promise<PeerAccess> {
    const atMs = this.clock.monotonic();
    if (!this.access || atMs - this.access.atMs > ACCESS_MS_MAX)
      this.access = { read: this.readAccess(), atMs };
    return this.access.read;
  }

  private lineFor({ addresses, isTls }: PeerAccess): Line {
    if (this.line?.isTls === isTls && addresses.includes(this.line.address)) return this.line;
    if (this.line) this.retire(this.line);
    const address = addresses[this.addressIndex++ % addresses.length] ?? '';
    const credentials = isTls ? this.tlsFor(address) : grpc.credentials.createInsecure();
    const client = new grpc.Client(`dns:${address}`, credentials, CHANNEL_OPTIONS);
    // Closing the client ends the calls that wait for it. A deadline of grpc-js's would outlive that.
    const deadline = this.clock.after(CONNECT_MS_MAX, () =>
      this.lose(line, this.unreachable(line, `no connection was made within ${CONNECT_MS_MAX} ms`)),
    );
    const line: Line = (this.line = { client, address, isTls, deadline });
    client.waitForReady(Infinity, () => deadline.cancel());
    return line;
  }

  private tlsFor(address: string): grpc.ChannelCredentials {
    const host = parseAddress(address)?.host ?? address;
    return new FreshTlsCredentials(() => {
      const { caCertificate: ca, certificate: cert, key } = this.latest ?? {};
      const servername = isIP(host) === 0 ? host : undefined;
      return { ca, cert, key, host, servername, rejectUnauthorized: true };
    });
  }

  private lose(line: Line, reason: GemingaError): void {
    if (line !== this.line) return;
    this.retire(line);
    this.noteOutage(reason);
  }

  /** The calls that have started go on. */
  private retire(line: Line): void {
    if (line !== this.line) return;
    this.line = undefined;
    line.deadline.cancel();
    line.client.close();
  }

  private noteOutage(reason: GemingaError): void {
    const isNews = reason.message !== this.outage?.message;
    this.outage = reason;
    if (isNews) for (const dialer of this.dialers) dialer.waiting(reason);
    this.retryLater();
  }

  private retryLater(): void {
    if (this.retry || this.isClosed || this.dialers.size === 0) return;
    this.retry = this.clock.after(this.retryMs, () => {
      this.retry = undefined;
      this.retryMs = Math.min(2 * this.retryMs, RETRY_MS_MAX);
      const [first] = this.dialers;
      // Its call may never tell, if its topic closes first.
      if (first && this.outage) void this.serve(first).then(() => this.outage && this.retryLater());
    });
  }

  private unreachable({ address }: Line, why: string): GemingaError {
    return new GemingaError(
      'Unavailable',
      `cluster ${quote(this.cluster)} at ${address} cannot be reached: ${why}`,
    );
  }
}
