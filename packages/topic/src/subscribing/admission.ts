import { checkAttached, checkName, GemingaError, quote } from '@geminga/protocol';
import { type ConsumerRequest, isShared } from '../api.ts';
import { checkKeyRanges } from '../dispatch/range-table.ts';
import { isAtLimit, type TopicScope } from '../scope.ts';
import type { Subscription } from './subscription.ts';

/** Names that are counted in one period of the subscribe rate. */
const COUNTED_NAMES_MAX = 10_000;

export function checkProperties(properties: Readonly<Record<string, string>>): void {
  checkAttached('the subscription', properties);
}

/** Says whether a consumer or a subscription is let in, by its request and by the topic's policies. */
export class Admission {
  private subscribeCounts: Map<string, number> | undefined;
  private periodEndsAtMs = 0;

  constructor(
    private readonly scope: TopicScope,
    private readonly subscriptions: ReadonlyMap<string, Subscription>,
  ) {}

  /** Once for each request. */
  checkRequest(request: ConsumerRequest): void {
    const { consumerName, mode, priority = 0, keyRanges, readCompacted, properties } = request;
    const invalid = (reason: string): GemingaError => new GemingaError('InvalidArgument', reason);
    if (consumerName !== undefined) checkName('consumer', consumerName);
    if (!Number.isInteger(priority) || priority < 0)
      throw invalid(`a priority is 0 or more, not ${priority}`);
    if (keyRanges && mode !== 'key_shared') throw invalid(`hash ranges are for key_shared mode, not ${mode}`);
    if (keyRanges) checkKeyRanges(keyRanges);
    if (readCompacted && (isShared(mode) || !this.scope.name.isPersistent))
      throw new GemingaError(
        'NotAllowed',
        'compacted reads need a persistent topic, and exclusive or failover mode',
      );
    if (request.replicated) this.checkReplicable(request.durable);
    if (properties) checkProperties(properties);
    this.countSubscribe(consumerName ?? '');
  }

  checkReplicable(isDurable: boolean): void {
    const { name } = this.scope;
    if (name.isPersistent && isDurable) return;
    const what = name.isPersistent ? 'a reader' : `a subscription to the non-persistent ${name.full}`;
    throw new GemingaError('NotAllowed', `${what} keeps no position, so it cannot be replicated`);
  }

  checkRoomForConsumer(subscriptionName: string): void {
    const { name, policies } = this.scope;
    const { maxConsumers, maxConsumersPerSubscription } = policies;
    const full = (what: string, limit: number): GemingaError =>
      new GemingaError('ConsumerBusy', `${what} has reached its limit of ${limit} consumers`);
    if (isAtLimit(this.subscriptions.get(subscriptionName)?.attendees.size ?? 0, maxConsumersPerSubscription))
      throw full(`subscription ${quote(subscriptionName)}`, maxConsumersPerSubscription);
    if (maxConsumers <= 0) return;
    const count = [...this.subscriptions.values()].reduce((sum, { attendees }) => sum + attendees.size, 0);
    if (count >= maxConsumers) throw full(name.full, maxConsumers);
  }

  checkNewSubscription(subscriptionName: string, isAutomatic: boolean): void {
    const { name, policies } = this.scope;
    const { autoSubscriptionCreation, maxSubscriptions } = policies;
    if (isAutomatic && !autoSubscriptionCreation) {
      throw new GemingaError(
        'SubscriptionNotFound',
        `${name.full} has no subscription ${quote(subscriptionName)}, and automatic creation is off`,
      );
    }
    if (maxSubscriptions <= 0) return;
    if ([...this.subscriptions.values()].filter(({ durable }) => durable).length >= maxSubscriptions)
      throw new GemingaError(
        'NotAllowed',
        `${name.full} has reached its limit of ${maxSubscriptions} subscriptions`,
      );
  }

  private countSubscribe(consumerName: string): void {
    const { subscribes, periodSeconds } = this.scope.policies.subscribeRate;
    if (subscribes <= 0) return;
    const nowMs = this.scope.context.clock.monotonic();
    if (!this.subscribeCounts || nowMs >= this.periodEndsAtMs) {
      this.subscribeCounts = new Map();
      this.periodEndsAtMs = nowMs + periodSeconds * 1000;
    }
    const count = this.subscribeCounts.get(consumerName) ?? 0;
    if (count >= subscribes) {
      throw new GemingaError(
        'Throttled',
        `consumer ${quote(consumerName)} may subscribe ${subscribes} times in ${periodSeconds} s`,
      );
    }
    if (count > 0 || this.subscribeCounts.size < COUNTED_NAMES_MAX)
      this.subscribeCounts.set(consumerName, count + 1);
  }

  policiesChanged(): void {
    this.periodEndsAtMs = Math.min(
      this.periodEndsAtMs,
      this.scope.context.clock.monotonic() + this.scope.policies.subscribeRate.periodSeconds * 1000,
    );
  }
}
