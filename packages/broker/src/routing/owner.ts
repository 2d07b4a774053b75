import type { GemingaError, Principal } from '@geminga/protocol';
import type { Consumer, ConsumerRequest, ConsumerSink, LastMessage } from '@geminga/topic';
import type { Producer, ProducerListener, ProducerRequest } from '@geminga/topic';
import type { MessagingService } from '../door.ts';
import { OrderedRefusals } from './ordered-refusals.ts';

export interface OwnerConsumer extends Omit<
  Consumer,
  'mode' | 'refund' | 'redeliverAll' | 'lastMessage' | 'stats'
> {
  /** Has another broker leave the rest of its window unused, until `resume` finds the sink writable. */
  suspend?(): void;
}

/** Another broker's refusal of an entry cannot be thrown, so all of them come here, each in its turn. */
export interface OwnerListener extends ProducerListener {
  refused(reason: GemingaError): void;
}

export interface OwnerRequest extends ConsumerRequest {
  /** A missing topic is refused, whatever policy says. */
  readonly topicMustExist?: boolean | undefined;
}

/** One partition or unpartitioned topic at the broker that serves it, which is this one or another. */
export interface Owner {
  openProducer(request: ProducerRequest, listener: OwnerListener): Promise<Producer>;
  /** From another broker, about `windowBytes` can still arrive after the sink has stopped being writable. */
  openConsumer(request: OwnerRequest, sink: ConsumerSink, windowBytes: number): Promise<OwnerConsumer>;
  lastMessage(readCompacted: boolean): Promise<LastMessage | undefined>;
}

export function localOwner(service: MessagingService, principal: Principal, topic: string): Owner {
  return {
    async openProducer(request, listener) {
      const refusals = new OrderedRefusals(listener);
      return refusals.around(await service.openProducer(principal, topic, request, refusals));
    },
    openConsumer: (request, sink) =>
      service.openConsumer(principal, topic, request, sink, !request.topicMustExist),
    lastMessage: (readCompacted) => service.lastMessage(principal, topic, readCompacted),
  };
}
