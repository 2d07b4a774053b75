import type { Socket } from 'node:net';
import { ANONYMOUS, GemingaError, MESSAGE_BYTES_MAX, quote } from '@geminga/protocol';
import {
  ACK,
  type Command,
  type Commands,
  decodeCommand,
  type Frame,
  PROTOCOL_VERSION,
  SEND,
} from '@geminga/protocol/pulsar';
import type { Clock, Logger } from '@geminga/runtime';
import type { MessagingService } from '../door.ts';
import { Consumers } from './consumers.ts';
import { faultOf } from './faults.ts';
import { Link } from './link.ts';
import { type LookupContext, Lookups } from './lookups.ts';
import { Peer, UNSOLICITED } from './peer.ts';
import { Producers } from './producers.ts';
import type { Opener } from './stand-ins.ts';
import { isRefused, refuse } from './unsupported.ts';

export interface ConnectionContext extends LookupContext {
  readonly service: MessagingService;
  readonly goOpener: Opener;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly serverVersion: string;
}

interface Session {
  readonly lookups: Lookups;
  readonly producers: Producers;
  readonly consumers: Consumers;
}

/** One client's connection: the handshake, keep-alive, and the routing of everything else. */
export class Connection {
  readonly link: Link;
  private readonly logger: Logger;
  private session: Session | undefined;
  private wasSilent = false;

  constructor(
    socket: Socket,
    private readonly context: ConnectionContext,
  ) {
    this.logger = context.logger.child({
      client: `${socket.remoteAddress ?? '?'}:${socket.remotePort ?? '?'}`,
    });
    this.link = new Link(socket, context.clock, {
      frame: (frame) => this.receive(frame),
      drained: () => this.session?.consumers.resumeAll(),
      closed: (cause) => this.closed(cause),
    });
  }

  /** Called at each keep-alive interval. One silent interval earns a PING, and a second ends the connection. */
  checkAlive(): void {
    const isSilent = !this.link.heard && !this.link.isThrottled;
    if (isSilent && (this.wasSilent || !this.session)) {
      this.link.abort(new GemingaError('Timeout', 'the client has gone silent'));
    } else if (isSilent) {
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

  private shakeHands({ clientVersion, protocolVersion = 0, proxyToBrokerUrl }: Commands['connect']): void {
    const { service, goOpener, clock, serverVersion, proxyAddress } = this.context;
    if (proxyToBrokerUrl !== undefined && proxyToBrokerUrl !== proxyAddress) {
      const error = new GemingaError('Unavailable', `no broker here is called ${quote(proxyToBrokerUrl)}`);
      this.link.send('error', { requestId: UNSOLICITED, ...faultOf(error) });
      throw error;
    }
    const peer = new Peer(this.link, service, goOpener, ANONYMOUS, clientVersion, clock, this.logger);
    this.session = {
      lookups: new Lookups(peer, this.context),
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
    void this.session?.producers.closeAll();
    void this.session?.consumers.closeAll();
  }
}
