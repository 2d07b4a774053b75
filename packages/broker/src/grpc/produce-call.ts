import type { GemingaError } from '@geminga/protocol';
import { ACCESS_MODES, KEY_HASHES, ROUTINGS } from '@geminga/protocol/grpc';
import type { Init, ProduceRequest, ProduceResponse, ProducerFields } from '@geminga/protocol/grpc';
import { invariant } from '@geminga/runtime';
import { hasRoomIn, type Publisher, type PublisherListener } from '../routing/api.ts';
import { type Opening, openPublisher, type PublisherRequest } from '../routing/open-publisher.ts';
import { callerOf, clientOf } from './call.ts';
import { codecOf, Packer } from './packer.ts';
import { Receipts } from './receipts.ts';
import { DuplexCall } from './streaming-call.ts';
import { checkMessageCount, enumValue, invalid, labelsOf, notStored, schemaOf } from './wire.ts';

/** Keeps a response under 4 MiB, even if every receipt has an error. */
const RECEIPTS_PER_RESPONSE_MAX = 4096;
/** Reading stops here, for a peer that does not take its receipts. */
export const RECEIPTS_OWED_MAX = 64 * 1024;
const RECEIPT_BYTES = 160;
/** An entry that the client packed gets one receipt, without a sequence id. */
const WHOLE_ENTRY = [0];

export function publisherRequestOf(kind: PublisherRequest['kind'], fields: ProducerFields): PublisherRequest {
  return {
    kind,
    name: fields.producerName || undefined,
    routing: enumValue(ROUTINGS, fields.routing, 'routing'),
    keyHash: enumValue(KEY_HASHES, fields.keyHash, 'key_hash'),
    isBatching: fields.batching,
    schema: schemaOf(fields),
  };
}

export class ProduceCall extends DuplexCall<ProduceRequest, ProduceResponse> implements PublisherListener {
  private opened: (Opening & { readonly packer: Packer }) | undefined;
  /** As the client was last told. */
  private entryBytesMax = 0;
  /** What the next response says about the opening. */
  private news: Init<ProduceResponse> | undefined;
  private hasWaited = false;
  private readonly receipts = new Receipts();
  private receiptsOwed = 0;
  private readonly onRoom = (): void => this.adjustValve();

  confirmed(ledgerId: number, firstEntryId: number, count: number, partition?: number): void {
    this.receipts.confirmed(ledgerId, firstEntryId, count, partition);
    this.wake();
  }

  duplicated(): void {
    this.receipts.duplicated();
    this.wake();
  }

  refused(reason: GemingaError): void {
    this.receipts.refused(reason);
    this.wake();
  }

  queued(cancel: () => void): void {
    if (this.opened) return;
    this.openingWaits(cancel);
    if (!this.hasWaited) this.news = { waiting: true };
    this.hasWaited = true;
    this.wake();
  }

  closed(reason: GemingaError): void {
    this.finish(reason);
  }

  protected get queuedBytes(): number {
    return this.receipts.ready.length * RECEIPT_BYTES;
  }

  protected async open({ open, messages, entries }: ProduceRequest): Promise<void> {
    if (open === undefined) throw invalid('the first request must set `open`');
    const { router, clock } = this.context;
    const request: PublisherRequest = {
      ...publisherRequestOf('stream', open),
      accessMode: enumValue(ACCESS_MODES, open.accessMode, 'access_mode'),
      epochs: open.epochs.map(Number),
      initialSubscription: open.initialSubscription || undefined,
      client: clientOf(this.call, labelsOf(open.metadata, 'metadata')),
    };
    const codec = await codecOf(open);
    const opening = await openPublisher(router, callerOf(this.call), open.topic, request, this);
    const { publisher, schemaVersion } = opening;
    const { name: producerName, lastSequenceId, epochs } = publisher;
    const entryBytesMax = (this.entryBytesMax = opening.entryBytesMax());
    this.opened = { ...opening, packer: new Packer(open, codec, opening, clock) };
    this.call.lendRequests();
    this.news = { opened: { producerName, lastSequenceId, epochs, schemaVersion, entryBytesMax } };
    this.wake();
    // Or a client that kept calling anew, and giving up, could queue without bound.
    if (messages.length + entries.length > 0) await this.waitForRoom(publisher);
  }

  protected handle({ open, messages, entries }: ProduceRequest, isFirst: boolean): void {
    invariant(this.opened, 'requests are handled after the opening');
    const { receipts } = this;
    const { publisher, packer } = this.opened;
    if (open !== undefined && !isFirst) throw invalid('only the first request may set `open`');
    if (messages.length > 0 && entries.length > 0)
      throw invalid('a request has messages or entries, not both');
    checkMessageCount(messages.length + entries.length);

    this.receiptsOwed += messages.length + entries.length;
    for (const entry of entries)
      receipts.publish(publisher, publisher.copiesEntries ? entry : Buffer.from(entry), WHOLE_ENTRY);
    for (const packed of messages.length > 0 ? packer.pack(messages) : []) {
      if ('entry' in packed) receipts.publish(publisher, packed.entry, packed.sequenceIds);
      else receipts.refuse(packed.refusal, packed.sequenceIds);
    }
    if (receipts.ready.length > 0) this.wake();
  }

  protected hasRoom(): boolean {
    const { opened, onRoom, receiptsOwed } = this;
    return opened !== undefined && hasRoomIn(opened.publisher, onRoom) && receiptsOwed < RECEIPTS_OWED_MAX;
  }

  protected nextResponse(): Init<ProduceResponse> | undefined {
    const { news } = this;
    if (news === undefined && this.receipts.ready.length === 0) return undefined;
    this.news = undefined;
    const receipts = this.receipts.ready.splice(0, RECEIPTS_PER_RESPONSE_MAX);
    this.receiptsOwed -= receipts.length;
    this.adjustValve();
    const told = this.entryBytesMax;
    this.entryBytesMax = this.opened?.entryBytesMax() ?? told;
    return { ...news, receipts, entryBytesMax: this.entryBytesMax === told ? undefined : this.entryBytesMax };
  }

  protected async close(): Promise<void> {
    await this.opened?.publisher.close();
    if (!this.receipts.isSettled) throw notStored();
  }

  protected abandon(): void {
    this.opened?.publisher.abandon();
  }

  private async waitForRoom({ budgets }: Publisher): Promise<void> {
    for (const budget of budgets) {
      if (!budget.exhausted || !this.isRunning) continue;
      await new Promise<void>((resolve) => {
        budget.whenRoom(resolve);
        this.openingWaits(resolve);
      });
    }
  }
}
