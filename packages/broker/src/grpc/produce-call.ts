import { GemingaError, type Uint64 } from '@geminga/protocol';
import { toErrorDetail } from '@geminga/protocol/grpc';
import type { Init, ProduceRequest, ProduceResponse, PublishReceipt } from '@geminga/protocol/grpc';
import { invariant } from '@geminga/runtime';
import Denque from 'denque';
import { hasRoomIn, type Publisher, type PublisherListener } from '../routing/api.ts';
import { callerOf, DuplexCall } from './call.ts';
import { Packer } from './packer.ts';
import { checkMessageCount, invalid, notStored, toMessageId } from './wire.ts';

/** Keeps a response under 4 MiB, even if every receipt has an error. */
const RECEIPTS_PER_RESPONSE_MAX = 4096;
/** Reading stops here, for a peer that does not take its receipts. Each costs about 100 bytes. */
const RECEIPTS_OWED_MAX = 64 * 1024;
/** An entry that the client packed gets one receipt, without a sequence id. */
const WHOLE_ENTRY = [0];

/** An entry that awaits confirmation, or a refusal that waits its turn behind one. */
interface Pending {
  readonly sequenceIds: readonly Uint64[];
  readonly refusal: GemingaError | undefined;
}

export class ProduceCall extends DuplexCall<ProduceRequest, ProduceResponse> implements PublisherListener {
  private opened: { readonly producer: Publisher; readonly packer: Packer } | undefined;
  private greeting: ProduceResponse['opened'];
  private readonly pending = new Denque<Pending>();
  private readonly receipts: Init<PublishReceipt>[] = [];
  private receiptsOwed = 0;
  private readonly onRoom = (): void => this.adjustValve();

  confirmed(ledgerId: number, firstEntryId: number, count: number, partition?: number): void {
    for (let entryId = firstEntryId; entryId < firstEntryId + count; entryId++) {
      const sequenceIds = this.pending.shift()?.sequenceIds;
      invariant(sequenceIds, 'only published entries are confirmed');
      const batchSize = sequenceIds.length > 1 ? sequenceIds.length : undefined;
      sequenceIds.forEach((sequenceId, index) => {
        this.receipts.push({
          id: toMessageId({ ledgerId, entryId, partition }, index, batchSize),
          sequenceId,
        });
      });
      this.releaseRefusals();
    }
    this.wake();
  }

  closed(reason: GemingaError): void {
    this.finish(reason);
  }

  protected async open({ open }: ProduceRequest): Promise<void> {
    if (open === undefined) throw invalid('the first request must set `open`');
    const packer = await Packer.create(open, this.context.clock);
    const request = { name: open.producerName || undefined, isBrief: false };
    const producer = await this.context.router.openProducer(callerOf(this.call), open.topic, request, this);
    this.opened = { producer, packer };
    this.greeting = { producerName: producer.name };
    this.wake();
  }

  protected handle({ open, messages, entries }: ProduceRequest, isFirst: boolean): void {
    invariant(this.opened, 'requests are handled after the opening');
    const { producer, packer } = this.opened;
    if (open !== undefined && !isFirst) throw invalid('only the first request may set `open`');
    if (messages.length > 0 && entries.length > 0)
      throw invalid('a request has messages or entries, not both');
    checkMessageCount(messages.length + entries.length);

    this.receiptsOwed += messages.length + entries.length;
    for (const entry of entries) this.publish(producer, entry, WHOLE_ENTRY);
    for (const packed of packer.pack(producer.name, messages)) {
      if ('entry' in packed) this.publish(producer, packed.entry, packed.sequenceIds);
      else this.refuse(packed.refusal, packed.sequenceIds);
    }
  }

  protected hasRoom(): boolean {
    const { opened, onRoom, receiptsOwed } = this;
    return opened !== undefined && hasRoomIn(opened.producer, onRoom) && receiptsOwed < RECEIPTS_OWED_MAX;
  }

  protected nextResponse(): Init<ProduceResponse> | undefined {
    const opened = this.greeting;
    if (opened === undefined && this.receipts.length === 0) return undefined;
    this.greeting = undefined;
    const receipts = this.receipts.splice(0, RECEIPTS_PER_RESPONSE_MAX);
    this.receiptsOwed -= receipts.length;
    this.adjustValve();
    return { opened, receipts };
  }

  protected async close(): Promise<void> {
    await this.opened?.producer.close();
    if (!this.pending.isEmpty()) throw notStored();
  }

  protected abandon(): void {
    this.opened?.producer.abandon();
  }

  private publish(producer: Publisher, entry: Buffer, sequenceIds: readonly Uint64[]): void {
    try {
      producer.publish(entry);
      this.pending.push({ sequenceIds, refusal: undefined });
    } catch (cause) {
      const error = GemingaError.from(cause);
      // What could succeed on a second try must not be overtaken by what follows it.
      if (error.retryable) throw error;
      this.refuse(error, sequenceIds);
    }
  }

  private refuse(refusal: GemingaError, sequenceIds: readonly Uint64[]): void {
    this.pending.push({ sequenceIds, refusal });
    this.releaseRefusals();
    this.wake();
  }

  private releaseRefusals(): void {
    for (let next; (next = this.pending.peekFront()) && next.refusal; this.pending.shift()) {
      const error = toErrorDetail(next.refusal);
      for (const sequenceId of next.sequenceIds) this.receipts.push({ error, sequenceId });
    }
  }
}
