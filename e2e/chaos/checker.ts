import type { Event, Mode } from './history.ts';

export const ANOMALIES = ['lost', 'duplicated', 'reordered', 'phantom', 'acksUndone'] as const;
type Anomaly = (typeof ANOMALIES)[number];

export interface Verdict {
  readonly totals: { confirmed: number; received: number; acknowledged: number };
  /** For each anomaly, the messages that showed it, and how each first did. */
  readonly anomalies: Record<Anomaly, Map<string, string>>;
  /** For each healing, until all that was sent before it was confirmed and had reached every subscription. */
  readonly recoveriesMs: number[];
  readonly faults: Map<string, number>;
  readonly troubles: string[];
  readonly isSound: boolean;
}

/** Where order matters, it is by `step`: an event's place in the history. */
interface Message {
  readonly name: string;
  readonly topic: string;
  readonly producer: string;
  readonly key: string;
  readonly step: number;
  confirmedAtMs?: number;
  place?: string;
  reachedCount: number;
  lastReachedAtMs: number;
}

interface Subscription {
  readonly name: string;
  readonly topic: string;
  readonly mode: Mode;
  readonly received: Set<Message>;
  readonly receiptSteps: Map<Message, number>;
  /** The latest message of each sequence that the mode keeps in order. */
  readonly latest: Map<string, Message>;
}

interface Consumer {
  readonly subscription: Subscription;
  readonly openingStep: number;
  /** For each partition, a step before which the broker cannot have sent what comes next. */
  readonly floors: number[];
}

type EventOf<Type> = Extract<Event, { type: Type }>;

export async function check(history: Iterable<Event> | AsyncIterable<Event>): Promise<Verdict> {
  const checker = new Checker();
  for await (const event of history) checker.take(event);
  return checker.conclude();
}

class Checker {
  private step = 0;
  private readonly messages = new Map<string, Message>();
  private readonly subscriptions = new Map<string, Subscription>();
  private readonly consumers = new Map<string, Consumer>();
  /** What was found in each log and table. */
  private readonly stores = new Map<string, { topic: string; held: Set<Message> }>();
  private readonly healings: { step: number; atMs: number }[] = [];
  private readonly totals = { confirmed: 0, received: 0, acknowledged: 0 };
  private readonly faults = new Map<string, number>();
  private readonly troubles: string[] = [];
  private readonly anomalies = Object.fromEntries(
    ANOMALIES.map((anomaly) => [anomaly, new Map()]),
  ) as Verdict['anomalies'];

  take(event: Event): void {
    const step = ++this.step;
    switch (event.type) {
      case 'subscribed': {
        const { topic, mode } = event;
        const name = `${topic}/${event.subscription}`;
        const state = { received: new Set<Message>(), receiptSteps: new Map(), latest: new Map() };
        this.subscriptions.set(name, { name, topic, mode, ...state });
        break;
      }
      case 'sent': {
        const { message: name, topic, producer, key } = event;
        this.messages.set(name, { name, topic, producer, key, step, reachedCount: 0, lastReachedAtMs: 0 });
        break;
      }
      case 'confirmed':
        this.messages.get(event.message)!.confirmedAtMs = event.atMs;
        this.totals.confirmed++;
        break;
      case 'opening': {
        const subscription = this.subscriptions.get(`${event.topic}/${event.subscription}`)!;
        this.consumers.set(event.consumer, { subscription, openingStep: step, floors: [] });
        break;
      }
      case 'received':
        this.takeDelivery(event);
        break;
      case 'acknowledged':
        this.takeReceipt(event);
        break;
      case 'read':
        this.takeReading(event);
        break;
      case 'fault':
        this.faults.set(event.kind, (this.faults.get(event.kind) ?? 0) + 1);
        break;
      case 'healed':
        this.healings.push({ step, atMs: event.atMs });
        break;
      case 'trouble':
        this.troubles.push(event.what);
    }
  }

  conclude(): Verdict {
    for (const message of this.messages.values()) this.findMissing(message);
    const { totals, anomalies, faults, troubles } = this;
    if (totals.confirmed === 0 || totals.acknowledged === 0) troubles.push('nothing got through');
    const recoveriesMs = this.measureRecoveries();
    const isSound =
      ANOMALIES.every((anomaly) => anomalies[anomaly].size === 0) &&
      recoveriesMs.every(Number.isFinite) &&
      troubles.length === 0;
    return { totals, anomalies, recoveriesMs, faults, troubles, isSound };
  }

  private takeDelivery({ consumer, message: name, partition, entry, atMs }: EventOf<'received'>): void {
    const { subscription, openingStep, floors } = this.consumers.get(consumer)!;
    this.totals.received++;
    const message = this.sentTo(subscription.topic, name, consumer);
    if (!message) return;

    const place = `${entry}@${partition}`;
    message.place ??= place;
    if (message.place !== place) this.note('duplicated', name, `is at ${message.place} and at ${place}`);

    // A copy that was already on its way at the receipt is no fault. But a partition's deliveries queue up
    // in order, so this one left the broker after the consumer opened, and after any before it was published.
    const floor = floors[partition] ?? openingStep;
    if ((subscription.receiptSteps.get(message) ?? Infinity) < floor) {
      this.note('acksUndone', name, `came to ${consumer} after its receipt`);
    }
    floors[partition] = Math.max(floor, message.step);

    if (subscription.received.has(message)) return;
    subscription.received.add(message);
    message.reachedCount++;
    message.lastReachedAtMs = atMs;
    if (subscription.mode === 'shared') return;
    const within = subscription.mode === 'key_shared' ? message.key : partition;
    this.checkOrder(subscription.latest, `${message.producer}/${within}`, message, subscription.name);
  }

  private takeReceipt({ consumer, messages }: EventOf<'acknowledged'>): void {
    const { receiptSteps } = this.consumers.get(consumer)!.subscription;
    for (const name of messages) {
      const message = this.messages.get(name);
      if (!message || receiptSteps.has(message)) continue;
      receiptSteps.set(message, this.step);
      this.totals.acknowledged++;
    }
  }

  private takeReading({ source, topic, messages }: EventOf<'read'>): void {
    const where = `the ${source} of ${topic}`;
    const store = this.stores.get(where) ?? { topic, held: new Set<Message>() };
    this.stores.set(where, store);
    const latest = new Map<string, Message>();
    for (const name of messages) {
      const message = this.sentTo(topic, name, where);
      if (!message) continue;
      if (store.held.has(message)) this.note('duplicated', name, `is twice in ${where}`);
      else this.checkOrder(latest, message.producer, message, where);
      store.held.add(message);
    }
  }

  private sentTo(topic: string, name: string, seenBy: string): Message | undefined {
    const message = this.messages.get(name);
    if (message?.topic === topic) return message;
    this.note('phantom', name, `was never sent to ${topic}, yet ${seenBy} had it`);
    return undefined;
  }

  private checkOrder(latest: Map<string, Message>, sequence: string, message: Message, where: string): void {
    const previous = latest.get(sequence);
    if (!previous || previous.step < message.step) latest.set(sequence, message);
    else this.note('reordered', message.name, `came after ${previous.name} in ${where}`);
  }

  private findMissing(message: Message): void {
    const isConfirmed = message.confirmedAtMs !== undefined;
    for (const [where, { topic, held }] of this.stores) {
      if (topic !== message.topic || held.has(message)) continue;
      if (isConfirmed) this.note('lost', message.name, `was confirmed, and is not in ${where}`);
      else if (message.reachedCount > 0)
        this.note('phantom', message.name, `was delivered, and is not in ${where}`);
    }
    if (!isConfirmed) return;
    for (const { name, topic, received } of this.subscriptions.values()) {
      if (topic !== message.topic || received.has(message)) continue;
      this.note('lost', message.name, `was confirmed, and never reached ${name}`);
    }
  }

  private measureRecoveries(): number[] {
    const subscribedTopics = [...this.subscriptions.values()].map(({ topic }) => topic);
    const settledAtMs = ({ topic, confirmedAtMs = Infinity, reachedCount, lastReachedAtMs }: Message) =>
      reachedCount < subscribedTopics.filter((other) => other === topic).length
        ? Infinity
        : Math.max(confirmedAtMs, lastReachedAtMs);

    const inOrder = [...this.messages.values()];
    let [next, allSettledAtMs] = [0, 0];
    return this.healings.map(({ step, atMs }) => {
      for (; next < inOrder.length && inOrder[next]!.step < step; next++) {
        allSettledAtMs = Math.max(allSettledAtMs, settledAtMs(inOrder[next]!));
      }
      return Math.max(0, allSettledAtMs - atMs);
    });
  }

  private note(anomaly: Anomaly, message: string, how: string): void {
    if (!this.anomalies[anomaly].has(message)) this.anomalies[anomaly].set(message, how);
  }
}
