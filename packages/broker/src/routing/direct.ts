import type { ByteBudget } from '@geminga/runtime';
import type { Consumer, Producer } from '@geminga/topic';
import type { Publisher, Subscriber } from './api.ts';

/* A direct call's client resends for itself, so nothing is kept for it, and closing is all that it can need. */

export function directPublisher(producer: Producer, publishBudget: ByteBudget): Publisher {
  return {
    name: producer.name,
    budgets: [publishBudget],
    publish: (entry) => producer.publish(entry),
    ...closedOnce(producer),
  };
}

export function directSubscriber(consumer: Consumer): Subscriber {
  return {
    budgets: [],
    grant: (permits) => consumer.grant(permits),
    resume: () => consumer.resume(),
    ack: (id, unacked) => consumer.ack(id, unacked),
    ackThrough: (id, unacked) => consumer.ackThrough(id, unacked),
    flushAcks: () => consumer.flushAcks(),
    redeliver: (ids) => consumer.redeliver(ids),
    unsubscribe: (force) => consumer.unsubscribe(force),
    ...closedOnce(consumer),
  };
}

function closedOnce(handle: Producer | Consumer): Pick<Publisher, 'close' | 'abandon'> {
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= handle.close());
  return { close, abandon: () => void close().catch(() => undefined) };
}
