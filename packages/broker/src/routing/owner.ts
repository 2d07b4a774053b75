import type { Principal } from '@geminga/protocol';
import type { Consumer, ConsumerRequest, ConsumerSink, LastMessage } from '@geminga/topic';
import type { Producer, ProducerListener } from '@geminga/topic';
import type { MessagingService } from '../door.ts';

export type OwnerProducer = Omit<Producer, 'name'>;
export type OwnerConsumer = Pick<
  Consumer,
  | 'grant'
  | 'resume'
  | 'ack'
  | 'ackThrough'
  | 'ackedThrough'
  | 'flushAcks'
  | 'redeliver'
  | 'giveBack'
  | 'unsubscribe'
  | 'close'
>;

/** One partition or unpartitioned topic at the broker that serves it, which is this one or another. */
export interface Owner {
  openProducer(name: string, listener: ProducerListener): Promise<OwnerProducer>;
  /** From another broker, about `windowBytes` can still arrive after the sink has stopped being writable. */
  openConsumer(request: ConsumerRequest, sink: ConsumerSink, windowBytes: number): Promise<OwnerConsumer>;
  lastMessage(): Promise<LastMessage | undefined>;
}

export function localOwner(service: MessagingService, principal: Principal, topic: string): Owner {
  return {
    openProducer: (name, listener) => service.openProducer(principal, topic, { name }, listener),
    openConsumer: (request, sink) => service.openConsumer(principal, topic, request, sink),
    lastMessage: () => service.lastMessage(principal, topic),
  };
}
