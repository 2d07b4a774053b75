import { checkName, type EntryShape, GemingaError, quote, SHAPE_CHUNK } from '@geminga/protocol';
import type { ByteBudget } from '@geminga/runtime';
import type { AccessMode, Judge, ProducerListener, ProducerRequest } from '../api.ts';
import { SeriesMeter } from '../metrics/totals.ts';
import type { PublishLimit } from '../inquiry/facts.ts';
import { isAtLimit, type TopicScope } from '../scope.ts';
import type { Intake } from './intake.ts';
import { Pacer } from './pacer.ts';
import { type ProducerHost, TopicProducer } from './producer.ts';
import { WaitingLine } from './waiting-line.ts';

interface Applicant extends ProducerRequest {
  readonly name: string;
  readonly accessMode: AccessMode;
}

/** A topic's producers: who may publish, and on what terms. */
export class Producers implements ProducerHost {
  /** What all of them have published. */
  readonly meter: SeriesMeter;
  readonly paced: ByteBudget;
  /** Those that wait for exclusive access. */
  readonly line = new WaitingLine();
  epoch: number | undefined;
  /** Why no producer is let in for now. */
  barrier: GemingaError | undefined;
  private readonly byName = new Map<string, TopicProducer>();
  private readonly pacer: Pacer<TopicProducer>;
  private entryBytesMax = 0;
  private exclusive: TopicProducer | undefined;
  /** Those that were connected when the topic began to close. */
  private draining: readonly TopicProducer[] = [];

  constructor(
    private readonly scope: TopicScope,
    private readonly intake: Intake,
  ) {
    const { totals } = scope.context;
    this.meter = new SeriesMeter(totals, totals.published);
    this.pacer = new Pacer(scope.context, intake);
    this.paced = this.pacer.budget;
    this.epoch = scope.store.record.producerEpoch;
  }

  get all(): ReadonlyMap<string, TopicProducer> {
    return this.byName;
  }

  /** Some entries wait for a rate. */
  get isPaced(): boolean {
    return this.pacer.hasWaiting;
  }

  get barringQuota(): 'backlog_quota' | 'storage_quota' | undefined {
    const code = this.barrier?.code;
    if (code === 'BacklogQuotaExceeded' || code === 'BacklogQuotaHeld') return 'backlog_quota';
    return code === 'QuotaExceeded' ? 'storage_quota' : undefined;
  }

  get throttledBy(): PublishLimit[] {
    return this.pacer.throttledBy;
  }

  policiesChanged(): void {
    this.pacer.configure(this.scope.policies.publishRate, this.scope.quota?.terms.publish);
    this.entryBytesMax = this.scope.policies.maxMessageSize.bytes;
  }

  async open(
    request: ProducerRequest & { readonly name: string },
    listener: ProducerListener,
  ): Promise<TopicProducer> {
    const { name } = request;
    checkName('producer', name);
    const applicant = { ...request, accessMode: request.accessMode ?? 'shared' };
    const ticket = applicant.accessMode === 'wait_for_exclusive' ? this.line.ticket(listener) : undefined;
    try {
      let asked: TopicProducer | undefined;
      // Another open can take the place during any wait, and may be this same client's abandoned attempt.
      for (;;) {
        this.checkAdmissible(applicant);
        const rival = this.byName.get(name) ?? this.exclusive;
        if (applicant.accessMode === 'exclusive_with_fencing') this.fenceAll();
        else if (rival && rival !== asked) {
          await (asked = rival).probe();
          continue;
        }
        if (ticket && (this.byName.size > 0 || !ticket.isNext)) {
          await ticket.wait();
          continue;
        }
        this.checkAccess(applicant);
        const settling = this.settlePredecessor(name);
        if (!settling) break;
        await settling;
      }
    } finally {
      ticket?.leave();
    }
    return this.admit(applicant, listener);
  }

  append(entry: Buffer, shape: EntryShape, producer: TopicProducer): void {
    const bytes = this.entryBytesMax;
    // As in Pulsar, a chunk is exempt: not every client lets its user choose their size.
    if (bytes > 0 && entry.length > bytes && !(shape & SHAPE_CHUNK)) {
      throw new GemingaError(
        'MessageTooLarge',
        `the message has ${entry.length} bytes with its metadata, and ${this.scope.name.full} takes ${bytes}`,
      );
    }
    this.intake.check(shape);
    this.pacer.append(entry, shape, producer);
  }

  withdraw(producer: TopicProducer): number {
    return this.pacer.withdraw((sender) => sender === producer).get(producer) ?? 0;
  }

  left(producer: TopicProducer): void {
    this.byName.delete(producer.name);
    this.scope.quota?.seating?.left(producer, producer.dismissal?.retryable === true);
    if (this.exclusive === producer) this.exclusive = undefined;
    if (this.byName.size === 0) this.line.callNext();
  }

  /** Ends all of them, each once what it has in the log is confirmed. */
  dismissAll(reason: GemingaError): void {
    this.line.refuseAll(reason);
    for (const [producer, count] of this.pacer.withdraw(() => true)) producer.dismiss(reason, count);
    for (const producer of [...this.byName.values()]) producer.dismiss(reason);
  }

  enforceBarrier(): void {
    if (!this.barrier) return;
    this.countBarred(this.byName.size);
    this.dismissAll(this.barrier);
  }

  dismissSome(judge: Judge): void {
    for (const producer of [...this.byName.values()]) {
      const { principal } = producer.identity;
      const reason = principal && judge({ principal, action: 'produce' });
      if (reason) producer.dismiss(reason);
    }
  }

  /** They are told only by `abort`, when the next owner can take over. */
  drain(reason: GemingaError): Promise<void> {
    this.line.refuseAll(reason);
    this.draining = [...this.byName.values(), ...this.pacer.withdraw(() => true).keys()];
    for (const producer of this.draining) {
      this.scope.quota?.seating?.left(producer, reason.retryable);
      producer.stopTaking();
    }
    return this.intake.close();
  }

  abort(reason: GemingaError): void {
    for (const producer of this.draining) producer.failed(reason);
  }

  private countBarred(producerCount: number): void {
    const quota = this.barringQuota;
    if (quota) this.scope.context.totals.throttled[quota] += producerCount;
  }

  private checkAdmissible({ accessMode, epoch }: Applicant): void {
    this.scope.checkOpen();
    this.countBarred(1);
    if (this.barrier) throw this.barrier;
    this.intake.checkWritable();
    if (accessMode !== 'shared' && epoch !== undefined && epoch < (this.epoch ?? 0))
      throw this.fenced('has been given to another exclusive producer meanwhile');
  }

  private checkAccess({ name, accessMode }: Applicant): void {
    const { name: topic, policies } = this.scope;
    const busy = (why: string): GemingaError => new GemingaError('ProducerBusy', `${topic.full} ${why}`);
    const isReserved = this.exclusive !== undefined || this.line.length > 0;
    if (accessMode === 'exclusive' && (isReserved || this.byName.size > 0))
      throw this.fenced('has another producer, so exclusive access is not to be had');
    if (this.byName.has(name))
      throw new GemingaError('ProducerBusy', `a producer named ${quote(name)} is connected to ${topic.full}`);
    if (accessMode === 'shared' && isReserved)
      throw busy('has an exclusive producer, or one that waits to be');
    if (isAtLimit(this.byName.size, policies.maxProducers))
      throw busy(`has reached its limit of ${policies.maxProducers} producers`);
  }

  private fenceAll(): void {
    this.dismissAll(this.fenced('was taken by a producer that fences all others'));
  }

  /** The newcomer resends what its name had waiting, and must be told a last sequence id that stays true. */
  private settlePredecessor(name: string): Promise<void> | undefined {
    for (const [producer, count] of this.pacer.withdraw((sender) => sender.name === name))
      producer.dismiss(new GemingaError('Unavailable', `${quote(name)} has connected again`), count);
    return this.intake.settling(name);
  }

  private async admit(applicant: Applicant, listener: ProducerListener): Promise<TopicProducer> {
    const { name, accessMode, client, principal } = applicant;
    const { context, store } = this.scope;
    const epoch = accessMode === 'shared' ? undefined : (applicant.epoch ?? (this.epoch ?? -1) + 1);
    const lastSequenceId = this.intake.lastSequenceIdOf(name);
    const identity = {
      name,
      accessMode,
      epoch,
      lastSequenceId,
      client,
      principal,
      connectedAtMs: context.clock.now(),
    };
    const producer = new TopicProducer(identity, listener, this);
    this.byName.set(name, producer);
    if (epoch === undefined) return producer;

    // Producers that have left may have entries waiting, which must not land among this one's.
    for (const [other, count] of this.pacer.withdraw(() => true))
      other.dismiss(this.fenced('has an exclusive producer now'), count);
    this.exclusive = producer;
    this.epoch = epoch;
    if (epoch !== store.record.producerEpoch) {
      await store.update({ producerEpoch: epoch }, []).catch((error: unknown) => {
        void producer.close();
        throw error;
      });
    }
    if (producer.dismissal) throw producer.dismissal;
    return producer;
  }

  private fenced(why: string): GemingaError {
    return new GemingaError('ProducerFenced', `${this.scope.name.full} ${why}`);
  }
}
