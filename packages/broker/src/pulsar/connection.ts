import type { Socket } from 'node:net';
import type { Mirror } from '@geminga/metadata';
import { ANONYMOUS, GemingaError, MESSAGE_BYTES_MAX, quote } from '@geminga/protocol';
import {
  ACK,
  type Command,
  type Commands,
  decodeCommand,
  encodeCommand,
  type Frame,
  PROTOCOL_VERSION,
  SEND,
} from '@geminga/protocol/pulsar';
import type { Clock, Logger } from '@geminga/runtime';
import type { MessagingService } from '../door.ts';
import type { BrokerRecord } from '../ownership/records.ts';
import { Consumers } from './consumers.ts';
import { faultOf } from './faults.ts';
import { Link } from './link.ts';
import { type LookupContext, Lookups } from './lookups.ts';
import { familyOf, Peer, UNSOLICITED } from './peer.ts';
import { Producers } from './producers.ts';
import { findTarget, Relay } from './relay.ts';
import type { Opener } from './stand-ins.ts';
import { isRefused, refuse } from './unsupported.ts';

export interface ConnectionContext extends LookupContext {
  readonly service: MessagingService;
  readonly goOpener: Opener;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly serverVersion: string;
  /** The `host:port` by which lookups name this broker. */
  readonly ownAddress: string;
  /** Those that a client can be relayed to. */
  readonly brokers: Mirror<BrokerRecord> | undefined;
}

interface Session {
  readonly lookups: Lookups;
  readonly producers: Producers;
  readonly consumers: Consumers;
}

/** One client's connection: the handshake, keep-alive, and the routing of everything else. */
export class Connection {
  /** It has ended, and so has its relay. */
  readonly ended: Promise<void>;
  private readonly link: Link;
  private readonly logger: Logger;
  private session: Session | undefined;
  private relay: Relay | undefined;
  private wasSilent = false;

  constructor(
    socket: Socket,
    private readonly context: ConnectionContext,
    /** Lookups are to keep the client on the address that it came in by. */
    private readonly keepsAddress: boolean,
  ) {
    this.logger = context.logger.child({
      client: `${socket.remoteAddress ?? '?'}:${socket.remotePort ?? '?'}`,
    });
    this.link = new Link(socket, context.clock, {
      frame: (frame) => this.receive(frame),
      drained: () => (this.relay ? this.relay.clientDrained() : this.session?.consumers.resumeAll()),
      closed: (cause) => this.closed(cause),
    });
    this.ended = this.link.closed.then(() => this.relay?.closed);
  }

  close(): Promise<void> {
    (this.relay ?? this.link).close();
    return this.ended;
  }

  /** Called at each keep-alive interval. One silent interval earns a PING, and a second ends the connection. */
  checkAlive(): void {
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
    const { session } = this;
    if (session && frame.type === SEND) return session.producers.send(frame);
    if (session && frame.type === ACK) return session.consumers.ack(frame);
    const command = decodeCommand(frame.type, frame.bytes.subarray(frame.commandStart, frame.commandEnd));
    if (session) return this.route(session, command);
    if (command.name !== 'connect')
      throw new GemingaError('Malformed', `${command.name} came before the handshake`);
    this.shakeHands(command.body);
  }

  private shakeHands(connect: Commands['connect']): void {
    const { proxyToBrokerUrl, proxyVersion } = connect;
    if (proxyToBrokerUrl !== undefined && proxyToBrokerUrl !== this.context.ownAddress)
      return this.startRelay(connect, proxyToBrokerUrl);
    const cameByProxy = proxyToBrokerUrl !== undefined || proxyVersion !== undefined;
    this.startSession(connect, this.keepsAddress || cameByProxy);
  }

  private startRelay(connect: Commands['connect'], name: string): void {
    const { brokers, clock, serverVersion } = this.context;
    const turnAway = (reason: GemingaError): void => {
      // Older C++ gives up on any answer but CONNECTED. It looks up again if the connection just ends.
      if (familyOf(connect.clientVersion) !== 'cpp')
        this.link.send('error', { requestId: UNSOLICITED, ...faultOf(reason) });
      this.link.close(reason);
    };
    const target = brokers && findTarget(brokers, name);
    if (!target) return turnAway(new GemingaError('Unavailable', `no broker here is called ${quote(name)}`));
    // It names no target, so whichever broker the address leads to cannot relay it again.
    const greeting = { ...connect, proxyToBrokerUrl: undefined, proxyVersion: serverVersion };
    this.relay = new Relay(this.link, target, encodeCommand('connect', greeting), clock, turnAway);
  }

  private startSession(
    { clientVersion, protocolVersion = 0 }: Commands['connect'],
    keepsAddress: boolean,
  ): void {
    const { service, goOpener, clock, serverVersion } = this.context;
    const peer = new Peer(this.link, service, goOpener, ANONYMOUS, clientVersion, clock, this.logger);
    this.session = {
      lookups: new Lookups(peer, this.context, keepsAddress),
      producers: new Producers(peer),
      consumers: new Consumers(peer),
    };
    this.link.send('connected', {
      serverVersion,
      protocolVersion: Math.min(protocolVersion, PROTOCOL_VERSION),
      maxMessageSize: MESSAGE_BYTES_MAX,
    });
  }

  private route({ lookups, producers, consumers }: Session, command: Command): void {
    if (isRefused(command)) return refuse(this.link, command);
    switch (command.name) {
      case 'ping':
        return this.link.send('pong', {});
      case 'pong':
        return;
      case 'partitionedMetadata':
        return lookups.partitions(command.body);
      case 'lookup':
        return lookups.owner(command.body);
      case 'topicsOfNamespace':
        return lookups.topics(command.body);
      case 'getSchema':
        // To clients, this code is the ordinary way of saying that a topic has no schema.
        return this.link.send('getSchemaResponse', {
          ...command.body,
          error: 'TopicNotFound',
          message: 'no schema',
        });
      case 'producer':
        return producers.open(command.body);
      case 'getOrCreateSchema':
        return producers.schemaVersion(command.body);
      case 'closeProducer':
        return producers.close(command.body);
      case 'subscribe':
        return consumers.subscribe(command.body);
      case 'flow':
        return consumers.flow(command.body);
      case 'redeliver':
        return consumers.redeliver(command.body);
      case 'lastMessageId':
        return consumers.lastMessageId(command.body);
      case 'seek':
        return consumers.seek(command.body);
      case 'unsubscribe':
        return consumers.unsubscribe(command.body);
      case 'closeConsumer':
        return consumers.close(command.body);
      default:
        throw new GemingaError('Malformed', `a client may not send ${command.name} here`);
    }
  }

  private closed(cause: unknown): void {
    if (cause instanceof GemingaError)
      this.logger.warn({ reason: cause.message }, 'dropped a Pulsar connection');
    else if (cause !== undefined) this.logger.error({ err: cause }, 'dropped a Pulsar connection');
    this.relay?.clientLeft();
    void this.session?.producers.closeAll();
    void this.session?.consumers.closeAll();
  }
}
