import { GemingaError, parseTopicName, type Principal } from '@geminga/protocol';
import { ByteBudget } from '@geminga/runtime';
import type { Consumer, ConsumerSink, Producer } from '@geminga/topic';
import type { Broker } from '../broker.ts';
import type { DoorBudgets } from '../door-budgets.ts';
import type { MessagingService } from '../door.ts';
import type { PeerChannels } from '../peers/channels.ts';
import type { Owner, OwnerListener } from '../routing/owner.ts';
import { Route, type RoutingContext } from '../routing/route.ts';

export type Opener = Pick<MessagingService, 'openProducer' | 'openConsumer'>;

const ignore = (): void => undefined;
const DEAF_LISTENER: OwnerListener = {
  confirmed: ignore,
  refused: ignore,
  duplicated: ignore,
  closed: ignore,
};
const DEAF_SINK: ConsumerSink = { writable: false, deliver: ignore, activeChanged: ignore, closed: ignore };

/**
 * For Go, which follows a producer or consumer that is closed, but does not retry a first opening. If the topic
 * has just left, the opening is made at its new owner and closed again, so that a subscription exists and a
 * refusal is heard. The client gets a stand-in, which stores nothing and ends at its first use. Ending it
 * sooner would be missed by releases of Go that listen only once they have the answer.
 */
export function openerWithStandIns(broker: Broker, peers: PeerChannels, budgets: DoorBudgets): Opener {
  const { clock } = broker.options;
  const context: RoutingContext = { broker, peers, budgets, clock, attachments: new Set() };

  async function rehearse<Opened extends { close(): Promise<void> }>(
    principal: Principal,
    name: string,
    cause: unknown,
    open: (owner: Owner) => Promise<Opened>,
  ): Promise<{ reason: GemingaError; opened: Opened }> {
    const reason = GemingaError.from(cause);
    if (!reason.retryable || !broker.bundles) throw reason;
    const topic = parseTopicName(name);
    if (reason.code !== 'NotOwner' && broker.locator.find(topic)?.local) throw reason;
    const route = new Route(context, { principal, isDirect: false }, topic);
    return route.reach(async (owner) => {
      const opened = await open(owner);
      await opened.close();
      return { reason, opened };
    });
  }

  return {
    openProducer: (principal, topic, request, listener) =>
      broker
        .openProducer(principal, topic, request, listener)
        .catch(async (cause: unknown): Promise<Producer> => {
          // Nothing would keep others out meanwhile.
          if ((request.accessMode ?? 'shared') !== 'shared') throw cause;
          const { reason, opened } = await rehearse(principal, topic, cause, (owner) =>
            owner.openProducer(request, DEAF_LISTENER),
          );
          return {
            name: opened.name,
            // Go takes it from the first answer only.
            lastSequenceId: opened.lastSequenceId,
            epoch: undefined,
            paced: new ByteBudget(Infinity),
            publish: () => listener.closed(reason),
            close: () => Promise.resolve(),
          };
        }),

    openConsumer: (principal, topic, request, sink) =>
      broker
        .openConsumer(principal, topic, request, sink)
        .catch(async (cause: unknown): Promise<Consumer> => {
          // Nothing would remember where a reader had started.
          if (!request.durable) throw cause;
          const { reason } = await rehearse(principal, topic, cause, (owner) =>
            owner.openConsumer(request, DEAF_SINK, 0),
          );
          const refuse = (): never => {
            throw reason;
          };
          return {
            mode: request.mode,
            seekCount: 0,
            grant: () => sink.closed(reason),
            refund: ignore,
            resume: ignore,
            ack: ignore,
            ackRuns: ignore,
            ackThrough: ignore,
            redeliver: ignore,
            redeliverAll: ignore,
            giveBack: ignore,
            flushAcks: refuse,
            ackedThrough: refuse,
            lastMessage: refuse,
            seek: refuse,
            stats: refuse,
            unsubscribe: refuse,
            close: () => Promise.resolve(),
          };
        }),
  };
}
