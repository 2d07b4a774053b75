import { GemingaError } from '@geminga/protocol';
import {
  ACK,
  type Command,
  decodeCommand,
  decodeFlow,
  FLOW,
  type Frame,
  SEND,
} from '@geminga/protocol/pulsar';
import { Consumers } from './consumers.ts';
import { type LookupContext, Lookups } from './lookups.ts';
import type { NamespaceWatches } from '../namespace-watches.ts';
import type { Overdraft } from './overdraft.ts';
import type { Peer } from './peer.ts';
import { Producers } from './producers.ts';
import { serveGetOrCreateSchema, serveGetSchema } from './schemas.ts';
import type { SignIn } from './sign-in.ts';
import { TopicLists } from './topic-lists.ts';
import { isTransactionCommand, refuseTransaction } from './transactions.ts';

export interface SessionContext extends LookupContext {
  readonly namespaceWatches: NamespaceWatches;
  readonly overdraft: Overdraft;
}

export function commandIn({ type, bytes, commandStart, commandEnd }: Frame): Command {
  return decodeCommand(type, bytes.subarray(commandStart, commandEnd));
}

/** Takes each command after the handshake to the part that answers it. */
export class Session {
  private readonly lookups: Lookups;
  private readonly topicLists: TopicLists;
  private readonly producers: Producers;
  private readonly consumers: Consumers;

  constructor(
    private readonly peer: Peer,
    private readonly signIn: SignIn,
    context: SessionContext,
    keepsAddress: boolean,
  ) {
    this.lookups = new Lookups(peer, context, keepsAddress);
    this.topicLists = new TopicLists(peer, context.namespaceWatches);
    this.producers = new Producers(peer, context.overdraft);
    this.consumers = new Consumers(peer);
  }

  receive(frame: Frame): void {
    if (frame.type === SEND) this.producers.send(frame);
    else if (frame.type === ACK) this.consumers.ack(frame);
    else if (frame.type === FLOW) this.consumers.flow(decodeFlow(frame));
    else this.route(commandIn(frame));
  }

  clientDrained(): void {
    this.consumers.resumeAll();
  }

  clientLeft(): void {
    this.topicLists.clientLeft();
    void this.producers.clientLeft();
    void this.consumers.clientLeft();
  }

  private route(command: Command): void {
    const { peer, lookups, topicLists, producers, consumers } = this;
    if (isTransactionCommand(command)) return refuseTransaction(peer, command);
    switch (command.name) {
      case 'ping':
        return peer.link.send('pong', {});
      case 'pong':
        return;
      case 'authResponse':
        return this.signIn.refresh(command.body);
      case 'partitionedMetadata':
        this.signIn.checkNotProxied(command.body);
        return lookups.partitions(command.body);
      case 'lookup':
        this.signIn.checkNotProxied(command.body);
        return lookups.owner(command.body);
      case 'topicsOfNamespace':
        return topicLists.list(command.body);
      case 'watchTopicList':
        return topicLists.watch(command.body);
      case 'watchTopicListClose':
        return topicLists.unwatch(command.body);
      case 'getSchema':
        return serveGetSchema(peer, command.body);
      case 'getOrCreateSchema':
        return serveGetOrCreateSchema(peer, command.body);
      case 'producer':
        return producers.open(command.body);
      case 'closeProducer':
        return producers.close(command.body);
      case 'subscribe':
        return consumers.subscribe(command.body);
      case 'redeliver':
        return consumers.redeliver(command.body);
      case 'lastMessageId':
        return consumers.lastMessageId(command.body);
      case 'consumerStats':
        return consumers.stats(command.body);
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
}
