import type { ByteBudget } from '@geminga/runtime';
import type { Producer } from '@geminga/topic';
import type { Publisher, Subscriber } from './api.ts';
import { runsOf } from './ids.ts';
import type { OwnerConsumer } from './owner.ts';

/* A direct call's client resends for itself, so nothing is kept for it, and closing is all that it can need. */

export function directPublisher(producer: Producer, publishBudget: ByteBudget): Publisher {
  return {
    name: producer.name,
    lastSequenceId: producer.lastSequenceId,
    epochs: producer.epoch === undefined ? [] : [producer.epoch],
    budgets: [publishBudget, producer.paced],
    copiesEntries: true,
    publish: (entry) => producer.publish(entry),
    ...closedOnce(() => producer.close()),
  };
}

export function directSubscriber(consumer: OwnerConsumer): Subscriber {
  return {
    budgets: [],
    seekCount: consumer.seekCount,
    grant: (permits) => consumer.grant(permits),
    resume: () => consumer.resume(),
    ack: (id, unacked) => consumer.ack(id, unacked),
    ackAll: (acks) => consumer.ackRuns(runsOf(acks)),
    ackThrough: (id, unacked) => consumer.ackThrough(id, unacked),
    flushAcks: () => consumer.flushAcks(),
    redeliver: (ids) => consumer.redeliver(ids),
    giveBack: (ids) => consumer.giveBack(ids),
    seek: ({ position, unacked }) => consumer.seek(position, unacked),
    unsubscribe: (force) => consumer.unsubscribe(force),
    ...closedOnce((hasVanished) => consumer.close(hasVanished)),
  };
}

function closedOnce(close: (hasVanished: boolean) => Promise<void>): Pick<Publisher, 'close' | 'abandon'> {
  let closing: Promise<void> | undefined;
  return {
    close: () => (closing ??= close(false)),
    abandon: () => void (closing ??= close(true)).catch(() => undefined),
  };
}
