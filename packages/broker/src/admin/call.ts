import type { MetadataStore } from '@geminga/metadata';
import {
  type Action,
  authorize,
  checkName,
  GemingaError,
  parseNamespaceName,
  parseTopicName,
  partitionOf,
  type Principal,
  type Resource,
  type TopicName,
} from '@geminga/protocol';
import type { AdminMethod, AdminRequest, AdminResponse } from '@geminga/protocol/admin';
import type { Clock } from '@geminga/runtime';
import type { Topic } from '@geminga/topic';
import pLimit from 'p-limit';
import type { Broker } from '../broker.ts';
import { namespaceIdOf } from '../cluster/records.ts';
import type { OwnedBundle } from '../ownership/owned-bundle.ts';
import type { BrokerRecord } from '../ownership/records.ts';
import { PeerUnreachable } from '../peers/channels.ts';

/** Long enough for the lease of an owner that has died to end. */
const RETRY_FOR_MS = 10_000;
const RETRY_PAUSE_MS = 50;
const TOPICS_AT_ONCE = 32;

export type AdminAction = Exclude<Action, 'replicate'>;

/** Makes a call at another broker, which does not pass it on. */
export type Forward = <Method extends AdminMethod>(
  owner: BrokerRecord,
  principal: Principal,
  method: Method,
  request: AdminRequest<Method>,
) => Promise<AdminResponse<Method>>;

/** One caller's request. A handler gets its names from here, parsed and authorised in one step. */
export class AdminCall {
  readonly metadata: MetadataStore;
  readonly clock: Clock;

  constructor(
    readonly broker: Broker,
    readonly principal: Principal,
    /** Undefined if the call may not be forwarded. */
    private readonly forward: Forward | undefined,
  ) {
    this.metadata = broker.options.metadata;
    this.clock = broker.options.clock;
  }

  /** Another broker has passed it on, and tries again if the topic moves. */
  get isForwarded(): boolean {
    return this.forward === undefined;
  }

  /** Only asks, so a no is not a refusal for the audit log. */
  may(action: AdminAction, resource: Resource): boolean {
    return this.broker.authorizer.allows(this.principal, action, resource);
  }

  cluster(action: AdminAction): void {
    this.authorize(action, {});
  }

  tenant(action: AdminAction, tenant: string): string {
    checkName('tenant', tenant);
    this.authorize(action, { tenant });
    return tenant;
  }

  /** Returns the namespace's id. */
  namespace(action: AdminAction, text: string): string {
    const name = parseNamespaceName(text);
    this.authorize(action, name);
    return namespaceIdOf(name);
  }

  topic(action: AdminAction, text: string, subscription?: string): TopicName {
    const name = parseTopicName(text);
    this.authorize(action, subscription === undefined ? name : { ...name, subscription });
    return name;
  }

  /**
   * Runs `locally` if this broker owns the partition or topic, and otherwise has its owner handle `request`
   * for it. It tries again when the topic moves, so the work must be safe to repeat.
   */
  async atOwner<Method extends AdminMethod>(
    topic: TopicName,
    method: Method,
    request: Omit<AdminRequest<Method>, 'topic'>,
    locally: (bundle: OwnedBundle, brokerId: string) => Promise<AdminResponse<Method>>,
  ): Promise<AdminResponse<Method>> {
    const { broker, principal, forward, clock } = this;
    const deadlineMs = clock.monotonic() + RETRY_FOR_MS;
    for (;;) {
      const { local, brokerId, broker: owner } = await broker.locator.locate(topic);
      try {
        if (local) return await locally(local, brokerId);
        if (!forward) throw new GemingaError('NotOwner', `${topic.full} is served by ${brokerId}`);
        const forwarded = { ...request, topic: topic.full } as AdminRequest<Method>;
        return await forward(owner, principal, method, forwarded);
      } catch (cause) {
        if (!mayHaveMoved(cause) || !forward || clock.monotonic() > deadlineMs) throw cause;
      }
      await new Promise<void>((resolve) => clock.after(RETRY_PAUSE_MS, resolve));
    }
  }

  /** For work that must not be repeated. If the topic moves once it may have begun, the call ends with `Timeout`. */
  onceAtOwner<Method extends AdminMethod>(
    topic: TopicName,
    method: Method,
    request: Omit<AdminRequest<Method>, 'topic'>,
    work: (loaded: Topic) => Promise<AdminResponse<Method>>,
  ): Promise<AdminResponse<Method>> {
    return this.onceAtOwnerWith(topic, method, request, async ({ topics }, unrepeatable) =>
      unrepeatable(work(await topics.get(topic, false))),
    );
  }

  /** The same, where `locally` can be repeated up to the step that it passes through `unrepeatable`. */
  onceAtOwnerWith<Method extends AdminMethod>(
    topic: TopicName,
    method: Method,
    request: Omit<AdminRequest<Method>, 'topic'>,
    locally: (
      bundle: OwnedBundle,
      unrepeatable: <T>(step: Promise<T>) => Promise<T>,
    ) => Promise<AdminResponse<Method>>,
  ): Promise<AdminResponse<Method>> {
    const { broker, principal, forward } = this;
    const givingUpIf =
      (isUncertain: (cause: unknown) => boolean) =>
      (cause: unknown): never => {
        if (!isUncertain(cause)) throw cause;
        const advice = `it may have been done, so look at ${topic.full} before you repeat it`;
        throw new GemingaError('Timeout', `${GemingaError.from(cause).message}; ${advice}`, { cause });
      };
    // An owner that answers has either not begun or has given up itself. Of one that does not, nothing is known.
    const ifUnanswered = givingUpIf((cause) => cause instanceof PeerUnreachable);
    const forwardOnce: Forward | undefined = forward && ((...sent) => forward(...sent).catch(ifUnanswered));
    return new AdminCall(broker, principal, forwardOnce).atOwner(topic, method, request, (bundle) =>
      locally(bundle, (step) => step.catch(givingUpIf(mayHaveMoved))),
    );
  }

  /** Makes the call once at each other broker. A call that was itself forwarded goes to none. */
  atOtherBrokers<Method extends AdminMethod>(
    method: Method,
    request: AdminRequest<Method>,
  ): Promise<AdminResponse<Method>>[] {
    const { broker, principal, forward } = this;
    if (!forward) return [];
    const others = [...broker.view.brokers.records].filter(([id]) => id !== broker.id);
    return others.map(async ([, { value }]) => forward(value, principal, method, request));
  }

  /** The number of partitions, as a client that is about to use the topic is told it. */
  countPartitionsOnUse(topic: TopicName): Promise<number> {
    return this.broker.countPartitions(this.principal, topic.full, !partitionOf(topic));
  }

  private authorize(action: AdminAction, resource: Resource): void {
    authorize(this.broker.authorizer, this.principal, action, resource);
  }
}

function mayHaveMoved(cause: unknown): boolean {
  return ['NotOwner', 'Unavailable', 'Fenced'].includes(GemingaError.from(cause).code);
}

/** Works on a few items at a time, and starts no more once one has failed. */
export function mapFew<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
  atOnce = TOPICS_AT_ONCE,
): Promise<Result[]> {
  const limit = pLimit(atOnce);
  return limit.map(items, work).finally(() => limit.clearQueue());
}

/** For `catch`: turns the failures that have one of these codes into undefined. */
export function ignoring(...codes: readonly GemingaError['code'][]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof GemingaError && codes.includes(error.code)) return undefined;
    throw error;
  };
}
