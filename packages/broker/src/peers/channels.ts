import type { EventEmitter } from 'node:events';
import type { MemberKey, Mirror } from '@geminga/metadata';
import { GemingaError, MEMBER, type Principal } from '@geminga/protocol';
import {
  BROKER_CHANNEL_OPTIONS,
  ERROR_CODE_TRAILER,
  fromErrorDetail,
  REQUEST_BYTES_MAX,
} from '@geminga/protocol/grpc';
import type { Init, MethodDefinition } from '@geminga/protocol/grpc';
import { type Clock, parseAddress, type Subscription, type Timer } from '@geminga/runtime';
import { FreshTlsCredentials } from '@geminga/runtime/grpc-tls';
import type { Tls } from '@geminga/runtime/tls';
import * as grpc from '@grpc/grpc-js';
import pLimit from 'p-limit';
import type { BrokerRecord } from '../ownership/records.ts';
import { addressIn, isSecure } from '../ownership/urls.ts';
import { forgetDecodedMessages } from './decoder-patch.ts';
import { memberMetadata } from './member-calls.ts';
import type { Addressee } from './proofs.ts';

/** The last answers of a broker that left in good order may arrive just after the news that it has left. */
const DEPARTURE_GRACE_MS = 100;

/** grpc-js sets no limit, and its keep-alive begins only once it has connected. */
const CONNECT_MS_MAX = 3000;

export const BULKY_CALLS_MAX = 4;

const CHANNEL_OPTIONS: grpc.ChannelOptions = {
  ...BROKER_CHANNEL_OPTIONS,
  'grpc.keepalive_time_ms': 5000,
  'grpc.keepalive_timeout_ms': 5000,
  'grpc.max_reconnect_backoff_ms': 500,
  'grpc.max_receive_message_length': REQUEST_BYTES_MAX,
};

forgetDecodedMessages();

/** How this process makes itself known to brokers, and knows them. */
export interface PeerSecurity {
  readonly memberKey: MemberKey;
  readonly tls?: Tls | undefined;
}

type BrokerProcess = Pick<BrokerRecord, 'grpcAddress' | 'incarnation'>;

/** The call did not get through, or its answer did not. What it asked for may have been done. */
export class PeerUnreachable extends GemingaError {
  constructor(address: string, reason: string) {
    super('Unavailable', `the broker at ${address} cannot be reached: ${reason}`);
  }
}

/** A connection to one broker, made when a call needs it. Closing it ends its calls. */
export class PeerChannel {
  private readonly client: grpc.Client;
  private readonly calls = new Set<grpc.Call>();
  private readonly limitBulky = pLimit(BULKY_CALLS_MAX);
  private closeReason: string | undefined;
  private cancelReason: string | undefined;
  private isConnecting = false;

  /** Without `addressee`, its calls are a stranger's. */
  constructor(
    readonly address: string,
    private readonly addressee?: Addressee,
    tls?: Tls,
  ) {
    this.client = new grpc.Client(`dns:${addressIn(address)}`, credentialsFor(address, tls), CHANNEL_OPTIONS);
  }

  /** Asks in the cluster's own name. Rejects with what the broker said, or with `PeerUnreachable`. */
  ask<Request, Response>(
    { path, requestSerialize, responseDeserialize }: MethodDefinition<Request, Response>,
    request: Init<Request>,
    metadata = this.headers(path, MEMBER),
  ): Promise<Response> {
    return new Promise((resolve, reject) => {
      this.limitConnecting();
      const settle: grpc.requestCallback<Response> = (error, response) =>
        error ? reject(this.errorOf(error)) : resolve(response as Response);
      this.track(
        this.client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, metadata, settle),
      );
    });
  }

  /** The broker authorises the call as if `principal` had come by itself. */
  askFor<Request, Response>(
    principal: Principal,
    method: MethodDefinition<Request, Response>,
    request: Init<Request>,
  ): Promise<Response> {
    return this.ask(method, request, this.headers(method.path, principal));
  }

  /** The same for a call whose answer may be large. No budget sees it until it is whole, so such calls take turns. */
  askInTurnFor<Request, Response>(
    principal: Principal,
    method: MethodDefinition<Request, Response>,
    request: Init<Request>,
  ): Promise<Response> {
    return this.limitBulky(() => {
      if (this.closeReason !== undefined) throw new PeerUnreachable(this.address, this.closeReason);
      return this.askFor(principal, method, request);
    });
  }

  listen<Request, Response>(
    { path, requestSerialize, responseDeserialize }: MethodDefinition<Request, Response>,
    request: Init<Request>,
  ): grpc.ClientReadableStream<Response> {
    return this.track(
      this.client.makeServerStreamRequest(
        path,
        requestSerialize,
        responseDeserialize,
        request,
        this.headers(path, MEMBER),
      ),
    );
  }

  dial<Request, Response>(
    method: MethodDefinition<Request, Response>,
    principal: Principal,
  ): grpc.ClientDuplexStream<Init<Request>, Response> {
    const { path, requestSerialize, responseDeserialize } = method;
    this.limitConnecting();
    return this.track(
      this.client.makeBidiStreamRequest(
        path,
        requestSerialize,
        responseDeserialize,
        this.headers(path, principal),
      ),
    );
  }

  errorOf({ code, details, metadata }: grpc.StatusObject): GemingaError {
    const [ours] = metadata.get(ERROR_CODE_TRAILER);
    if (ours === 'Unauthenticated' && this.addressee) {
      // It is our proof that has failed, in a race with a new key or a restart, and not the client's credentials.
      this.addressee.memberKey.doubt();
      return new PeerUnreachable(this.address, details);
    }
    if (ours !== undefined) return fromErrorDetail({ code: ours.toString(), message: details });
    const isCancelled = code === grpc.status.CANCELLED;
    return new PeerUnreachable(this.address, (isCancelled ? this.cancelReason : undefined) ?? details);
  }

  close(reason = 'the connection was closed'): void {
    this.closeReason = reason;
    this.cancelCalls(reason);
    this.isConnecting = false;
    this.client.close();
  }

  private headers(path: string, principal: Principal): grpc.Metadata {
    return this.addressee ? memberMetadata(this.addressee, path, principal) : new grpc.Metadata();
  }

  private limitConnecting(): void {
    const state = this.client.getChannel().getConnectivityState(false);
    if (this.isConnecting || state === grpc.connectivityState.READY) return;
    this.isConnecting = true;
    this.client.waitForReady(Date.now() + CONNECT_MS_MAX, (error) => {
      if (error && this.isConnecting) this.cancelCalls(`no connection was made within ${CONNECT_MS_MAX} ms`);
      this.isConnecting = false;
    });
  }

  private cancelCalls(reason: string): void {
    this.cancelReason = reason;
    for (const call of this.calls) call.cancel();
  }

  private track<Call extends grpc.Call>(call: Call): Call {
    this.calls.add(call);
    // The status says the same as the error.
    (call as EventEmitter).on('error', () => undefined);
    call.once('status', () => this.calls.delete(call));
    return call;
  }
}

/**
 * One channel to each broker that is called. When a broker's lease ends, so do the calls to it: that is how
 * they get away from one that is frozen, and it costs nothing while all is well.
 */
export class PeerChannels {
  private readonly byProcess = new Map<string, PeerChannel>();
  private readonly departed = new Map<PeerChannel, Timer>();
  private readonly subscription: Subscription;
  private isClosed = false;

  constructor(
    brokers: Mirror<BrokerRecord>,
    private readonly clock: Clock,
    private readonly security: PeerSecurity,
  ) {
    this.subscription = brokers.changed.subscribe((_, now, before) => {
      if (before && before.leaseId !== now?.leaseId) this.retire(processOf(before.value));
    });
  }

  /** Use it at once, and ask again for the next call. */
  to(broker: BrokerProcess): PeerChannel {
    if (this.isClosed) throw new GemingaError('Unavailable', 'the broker is shutting down');
    const channel = this.byProcess.get(processOf(broker)) ?? channelTo(broker, this.security);
    this.byProcess.set(processOf(broker), channel);
    return channel;
  }

  close(): void {
    this.isClosed = true;
    this.subscription.cancel();
    for (const timer of this.departed.values()) timer.cancel();
    for (const channel of [...this.byProcess.values(), ...this.departed.keys()]) channel.close();
  }

  private retire(name: string): void {
    const channel = this.byProcess.get(name);
    if (!channel) return;
    this.byProcess.delete(name);
    const timer = this.clock.after(DEPARTURE_GRACE_MS, () => {
      this.departed.delete(channel);
      channel.close('it has left the cluster');
    });
    this.departed.set(channel, timer);
  }
}

export function channelTo(
  { grpcAddress, incarnation }: BrokerProcess,
  { memberKey, tls }: PeerSecurity,
): PeerChannel {
  return new PeerChannel(grpcAddress, { memberKey, incarnation }, tls);
}

function processOf({ grpcAddress, incarnation }: BrokerProcess): string {
  return `${incarnation} at ${grpcAddress}`;
}

function credentialsFor(grpcAddress: string, ownTls: Tls | undefined): grpc.ChannelCredentials {
  const tls = ownTls?.toward(isSecure(grpcAddress));
  const host = parseAddress(addressIn(grpcAddress))?.host ?? grpcAddress;
  return tls ? new FreshTlsCredentials(() => tls.connectionOptions(host)) : grpc.credentials.createInsecure();
}
