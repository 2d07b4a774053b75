import { type BatchMask, companionOf, GemingaError, permitsFor, wholeTopicOf } from '@geminga/protocol';
import { type Message, messageBytes } from '@geminga/protocol/messages';
import { ByteBudget, SerialQueue } from '@geminga/runtime';
import type { EntryId } from '@geminga/topic';
import type { Caller, Parcel, Placed, Source, SubscriberSink } from './api.ts';
import { growthOf } from './chunk-joiner.ts';
import { copiesOf, copyOf, DELAY_TIME, type Origin, originOf, RECONSUME_TIMES } from './copies.ts';
import { EntryMap } from './entry-map.ts';
import { idOf } from './ids.ts';
import { Layer } from './layer.ts';
import { type Copy, Outlet } from './outlet.ts';
import type { Router } from './router.ts';
import { Stash } from './stash.ts';

/** Deliveries and requests both stop while this much is being copied. */
const COPYING_BYTES_MAX = 8 * 1024 * 1024;
const COPY_OVERHEAD_BYTES = 2048;
/** As many as can be on their way at once. */
const RECENT_MAX = COPYING_BYTES_MAX / COPY_OVERHEAD_BYTES;

export interface DeadLetterRules {
  readonly subscription: string;
  /** For the ids that name none. */
  readonly topic: string | undefined;
  readonly maxRedeliveries: number;
  /** Undefined gives each topic its own. */
  readonly deadLetterTopic: string | undefined;
  readonly initialSubscription: string | undefined;
  readonly retryTopic: string | undefined;
}

/** A message that the client hands back. */
export interface Returned {
  readonly id: Placed<EntryId>;
  readonly batchIndex: number | undefined;
  /** The rest of its batch. */
  readonly unacked: BatchMask | undefined;
  readonly message: Omit<Message, 'sequenceId'>;
}

/** Moves messages to the retry and dead-letter topics. Each is acknowledged only once its copy is durable. */
export class DeadLetters extends Layer {
  private readonly copying = new ByteBudget(COPYING_BYTES_MAX);
  /** As output, so that no call is delivered more to copy while the broker is full. */
  private readonly stash: Stash;
  private copyingBytes = 0;
  /** The most by which an entry that is being copied grows when it is opened. */
  private growthBytes = 0;
  private readonly outlets = new Map<string, Outlet>();
  /** To the dead-letter topics that are named after their origin, by that origin. */
  private readonly companions = new Map<string, Outlet>();
  /** Of deleted topics. They take nothing new. */
  private readonly retiring = new Set<Outlet>();
  /** Copies are sent in order, and one entry is open at a time. */
  private readonly turns = new SerialQueue();
  private readonly underway = new Set<Promise<void>>();
  /** The latest entries to be dead-lettered, which an ack timeout or a new owner may bring once more. */
  private readonly recent = new EntryMap<{ readonly id: Placed<EntryId>; isStored: boolean }>();
  private failure: GemingaError | undefined;

  constructor(
    sink: SubscriberSink,
    private readonly rules: DeadLetterRules,
    private readonly router: Router,
    private readonly caller: Caller,
  ) {
    super(sink);
    this.budgets = [this.copying];
    this.stash = new Stash(router.budgets.output, (reason) => this.fail(reason));
  }

  override get writable(): boolean {
    return !this.copying.exhausted && super.writable;
  }

  override deliver(parcel: Parcel): void {
    // A chunked message that could not be joined cannot be copied either.
    if (parcel.redeliveryCount <= this.rules.maxRedeliveries || parcel.fault) return super.deliver(parcel);
    const id = idOf(parcel);
    const known = this.recent.get(id);
    const letter = known ?? { id, isStored: false };
    this.recent.put(letter);
    if (this.recent.size > RECENT_MAX) this.recent.takeOldest();
    const own = { ...parcel, entry: Buffer.from(parcel.entry) };
    this.growthBytes = Math.max(this.growthBytes, growthOf(own));
    this.start(own.entry.length, async () => {
      this.grant(permitsFor(own));
      if (!known) {
        const origin = this.originOf(id);
        await this.send(this.deadLetterOutlet(origin), copiesOf(own, origin));
        letter.isStored = true;
      }
      if (letter.isStored) this.ack(id);
    });
  }

  override moved(source: Source): void {
    this.recent.takeFrom(source);
    super.moved(source);
  }

  override dropped(source: Source): void {
    this.recent.takeFrom(source);
    if (source.topic !== undefined) void this.retireOutletOf(wholeTopicOf(source.topic).full);
    super.dropped(source);
  }

  reconsumeLater(returned: Returned, delayMs: number): void {
    const { retryTopic, maxRedeliveries } = this.rules;
    if (retryTopic === undefined)
      throw new GemingaError('NotAllowed', 'to reconsume later, subscribe with `dead_letter.retry`');
    const before = Number(returned.message.properties[RECONSUME_TIMES]);
    const times = Number.isSafeInteger(before) && before > 0 ? before + 1 : 1;
    const counters = { [RECONSUME_TIMES]: String(times), [DELAY_TIME]: String(delayMs) };
    const message = { ...returned.message, properties: { ...returned.message.properties, ...counters } };
    if (times > maxRedeliveries) return this.deadLetter({ ...returned, message });
    const deliverAtMs = delayMs > 0 ? this.router.clock.now() + delayMs : undefined;
    this.move({ ...returned, message }, () => this.outletTo(retryTopic, undefined), deliverAtMs);
  }

  deadLetter(returned: Returned): void {
    this.move(returned, (origin) => this.deadLetterOutlet(origin));
  }

  override async flushAcks(): Promise<void> {
    await Promise.all(this.underway);
    if (this.failure) throw this.failure;
    await super.flushAcks();
  }

  override async close(): Promise<void> {
    await Promise.all(this.underway);
    await super.close();
  }

  protected release(): void {
    this.failure ??= new GemingaError('Closed', 'the call has ended');
    this.stash.close();
    for (const outlet of [...this.outlets.values(), ...this.companions.values(), ...this.retiring])
      outlet.abandon();
  }

  /** Its producer would otherwise keep the dead-letter topic in use for as long as the call lasts. */
  private async retireOutletOf(origin: string): Promise<void> {
    // What is under way may not have asked for its outlet yet.
    await Promise.all(this.underway);
    for (const shared of this.outlets.values()) shared.forgetSchemasOf(origin);
    const outlet = this.companions.get(origin);
    if (!outlet) return;
    this.companions.delete(origin);
    this.retiring.add(outlet);
    await Promise.all(this.underway);
    this.retiring.delete(outlet);
    outlet.abandon();
  }

  private move(returned: Returned, outletFor: (origin: Origin) => Outlet, deliverAtMs?: number): void {
    const { id, batchIndex, unacked, message } = returned;
    this.check(id);
    const origin = this.originOf(id);
    const outlet = outletFor(origin);
    this.start(messageBytes({ ...message, sequenceId: 0 }), async () => {
      await this.send(outlet, [copyOf(message, origin, batchIndex, deliverAtMs)]);
      this.ack(id, unacked);
    });
  }

  /** `work` starts a moment later, since the topic may be calling us. If it fails, the call ends. */
  private start(contentBytes: number, work: () => Promise<void>): void {
    const bytes = contentBytes + COPY_OVERHEAD_BYTES;
    this.copying.take(bytes);
    this.weigh(bytes);
    const started = Promise.resolve()
      .then(work)
      .catch((cause: unknown) => this.fail(GemingaError.from(cause)))
      .then(() => {
        const wasFull = this.copying.exhausted;
        this.underway.delete(started);
        this.weigh(-bytes);
        this.stash.progressed();
        this.copying.release(bytes);
        if (wasFull && !this.failure) this.resume();
      });
    this.underway.add(started);
  }

  private weigh(changeBytes: number): void {
    this.copyingBytes += changeBytes;
    if (this.copyingBytes === 0) this.growthBytes = 0;
    this.stash.hold(this.copyingBytes + this.growthBytes);
  }

  private async send(outlet: Outlet, copies: AsyncIterable<Copy> | Iterable<Copy>): Promise<void> {
    try {
      await this.turns.run(async () => {
        if (this.failure) throw this.failure;
        for await (const copy of copies) await outlet.send(copy);
      });
      await outlet.stored();
    } catch (cause) {
      const { code, message } = GemingaError.from(cause);
      throw new GemingaError(code, `cannot copy a message to ${outlet.topic}: ${message}`, { cause });
    }
  }

  private fail(reason: GemingaError): void {
    if (this.failure) return;
    this.failure = reason;
    this.release();
    this.sink.closed(reason);
  }

  private originOf(id: Placed<EntryId>): Origin {
    const { topic, subscription } = this.rules;
    return originOf(topic ?? id.topic ?? '', subscription, id);
  }

  private deadLetterOutlet({ topic }: Origin): Outlet {
    const { deadLetterTopic, subscription, initialSubscription } = this.rules;
    if (deadLetterTopic !== undefined) return this.outletTo(deadLetterTopic, initialSubscription);
    const outlet =
      this.companions.get(topic) ??
      this.newOutlet(companionOf(topic, subscription, 'DLQ'), initialSubscription);
    this.companions.set(topic, outlet);
    return outlet;
  }

  private outletTo(topic: string, initialSubscription: string | undefined): Outlet {
    const outlet = this.outlets.get(topic) ?? this.newOutlet(topic, initialSubscription);
    this.outlets.set(topic, outlet);
    return outlet;
  }

  private newOutlet(topic: string, initialSubscription: string | undefined): Outlet {
    return new Outlet(this.router, { ...this.caller, isDirect: false }, topic, initialSubscription);
  }
}
