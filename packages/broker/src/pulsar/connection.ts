import type { Socket } from 'node:net';
import type { Mirror } from '@geminga/metadata';
import { GemingaError, MESSAGE_BYTES_MAX, type Principal, quote } from '@geminga/protocol';
import { type Commands, encodeCommand, type Frame, PROTOCOL_VERSION } from '@geminga/protocol/pulsar';
import type { Lobby, Logger, ThrottledWarnings, Visit } from '@geminga/runtime';
import { certificateOf } from '../auth/sign-in/credentials.ts';
import type { Reception } from '../auth/sign-in/reception.ts';
import type { Tls } from '@geminga/runtime/tls';
import type { MessagingService } from '../door.ts';
import type { BrokerRecord } from '../ownership/records.ts';
import { type Addressee, checkProof, makeProof } from '../peers/proofs.ts';
import { familyOf } from './client-family.ts';
import { faultOf } from './faults.ts';
import { Link, type LinkContext } from './link.ts';
import { Peer, UNSOLICITED } from './peer.ts';
import { findTarget, Relay } from './relay.ts';
import { commandIn, Session, type SessionContext } from './session.ts';
import { type Origin, SignIn } from './sign-in.ts';
import type { Opener } from './stand-ins.ts';

const RELAY = 'relay';
/** Several times the longest credentials. A stranger must not have a message's worth of memory set aside. */
export const CONNECT_BYTES_MAX = 64 * 1024;

export interface ConnectionContext extends SessionContext, LinkContext {
  readonly service: MessagingService;
  readonly goOpener: Opener;
  readonly reception: Reception;
  readonly lobby: Lobby;
  readonly logger: Logger;
  readonly warnings: ThrottledWarnings;
  readonly serverVersion: string;
  /** The `host:port` by which lookups name this broker. */
  readonly ownAddress: string;
  /** Those that a client can be relayed to. */
  readonly brokers: Mirror<BrokerRecord> | undefined;
  readonly self: Addressee;
  readonly tls: Tls | undefined;
}

/** One client's connection: the handshake and keep-alive. It then carries a session, or is relayed. */
export class Connection {
  /** It has ended, and so has its relay. */
  readonly ended: Promise<void>;
  private readonly link: Link;
  private readonly logger: Logger;
  private readonly visit: Visit;
  private origin: Origin;
  private signIn: SignIn | undefined;
  private session: Session | undefined;
  private relay: Relay | undefined;
  private wasSilent = false;

  constructor(
    socket: Socket,
    private readonly context: ConnectionContext,
    /** Lookups are to keep the client on the address that it came in by. */
    private readonly keepsAddress: boolean,
  ) {
    const certificate = certificateOf(socket);
    this.link = new Link(socket, context, {
      frame: (frame) => this.receive(frame),
      drained: () => (this.relay ?? this.session)?.clientDrained(),
      closed: (cause) => this.closed(cause),
    });
    this.link.limitFrames(CONNECT_BYTES_MAX);
    this.visit = context.lobby.enter(this.link.socket, (why) =>
      this.link.abort(new GemingaError('Timeout', why)),
    );
    this.origin = { address: this.link.remoteAddress, certificate };
    this.logger = context.logger.child({ client: this.link.remoteAddress });
    this.ended = this.link.closed.then(() => this.relay?.closed);
  }

  close(): Promise<void> {
    (this.relay ?? this.link).close();
    return this.ended;
  }

  /** Called at each keep-alive interval. One silent interval earns a PING, and a second ends the connection. */
  checkAlive(): void {
    // It is the client that waits for us.
    if (this.signIn?.isPending) return;
    // A relay's target does the asking. But while the client reads nothing, we would not see the target hang up.
    const isOursToCheck = !this.relay || !this.link.writable;
    const isSilent = isOursToCheck && !this.link.heard && !this.link.isThrottled;
    if (isSilent && (this.wasSilent || !(this.session ?? this.relay))) {
      this.link.abort(new GemingaError('Timeout', 'the client has gone silent'));
    } else if (isSilent && this.session) {
      this.link.send('ping', {});
    }
    this.wasSilent = isSilent;
    this.link.heard = false;
  }

  private receive(frame: Frame): void {
    if (this.session) return this.session.receive(frame);
    const command = commandIn(frame);
    if (command.name !== 'connect' || this.signIn)
      throw new GemingaError('Malformed', `${command.name} came before the handshake`);
    this.visit.greeted();
    this.shakeHands(command.body);
  }

  private shakeHands(connect: Commands['connect']): void {
    const { proxyToBrokerUrl, proxyVersion, relayProof } = connect;
    const turnAway = (reason: GemingaError): void => this.turnAway(connect, reason);
    try {
      if (relayProof !== undefined) this.origin = checkProof(this.context.self, RELAY, relayProof) as Origin;
    } catch (error) {
      // It can fail in a race with a new key or a restart, so the client is to try again.
      const reason = new GemingaError('Unavailable', GemingaError.from(error).message);
      return turnAway(this.context.reception.refuse(this.origin.address, reason));
    }
    const signIn = new SignIn(this.link, this.context.reception, connect, this.origin, turnAway);
    this.signIn = signIn;
    signIn.start((principal) => {
      this.takePlace();
      if (proxyToBrokerUrl !== undefined && proxyToBrokerUrl !== this.context.ownAddress)
        return this.startRelay(connect, proxyToBrokerUrl);
      const cameByProxy = proxyToBrokerUrl !== undefined || proxyVersion !== undefined;
      this.startSession(connect, signIn, principal, this.keepsAddress || cameByProxy);
    });
  }

  /** Throws if the broker has all the connections that it takes. */
  private takePlace(): void {
    const { connections } = this.context.budgets;
    connections.take();
    void this.link.closed.then(() => connections.release());
    this.visit.leave();
  }

  private turnAway(connect: Commands['connect'], reason: GemingaError): void {
    // Older C++ gives up on any answer but CONNECTED. It looks up again if the connection just ends.
    const family = familyOf(connect);
    if (family !== 'cpp' || !reason.retryable)
      this.link.send('error', { requestId: UNSOLICITED, ...faultOf(reason, family) });
    this.link.close(reason);
  }

  private startRelay(connect: Commands['connect'], name: string): void {
    const { brokers, self, tls, clock, serverVersion } = this.context;
    const turnAway = (reason: GemingaError): void => this.turnAway(connect, reason);
    const target = brokers && findTarget(brokers, name, tls);
    if (!target) return turnAway(new GemingaError('Unavailable', `no broker here is called ${quote(name)}`));
    const relayProof = makeProof({ ...self, incarnation: target.incarnation }, RELAY, this.origin);
    // It names no target, so whichever broker the address leads to cannot relay it again.
    const greeting = { ...connect, proxyToBrokerUrl: undefined, proxyVersion: serverVersion, relayProof };
    this.relay = new Relay(this.link, target, encodeCommand('connect', greeting), clock, turnAway);
  }

  private startSession(
    connect: Commands['connect'],
    signIn: SignIn,
    principal: Principal,
    keepsAddress: boolean,
  ): void {
    const { service, goOpener, clock, serverVersion } = this.context;
    const peer = new Peer(this.link, service, goOpener, principal, connect, clock, this.logger);
    this.session = new Session(peer, signIn, this.context, keepsAddress);
    signIn.enforceExpiry();
    this.link.limitFrames();
    this.link.send('connected', {
      serverVersion,
      protocolVersion: Math.min(connect.protocolVersion ?? 0, PROTOCOL_VERSION),
      maxMessageSize: MESSAGE_BYTES_MAX,
      features: { topicWatchers: true, metadataWithoutCreation: true },
    });
  }

  private closed(cause: unknown): void {
    if (cause instanceof GemingaError)
      this.context.warnings.warn(
        { client: this.link.remoteAddress, reason: cause.message },
        'dropped a Pulsar connection',
      );
    else if (cause !== undefined) this.logger.error({ err: cause }, 'dropped a Pulsar connection');
    this.signIn?.clientLeft();
    (this.relay ?? this.session)?.clientLeft();
  }
}
