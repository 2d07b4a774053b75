import { GemingaError } from '@geminga/protocol';
import { type ErrorDetail, fromErrorDetail, type Init } from '@geminga/protocol/grpc';
import type { MessageId, PublishRequest, PublishResponse } from '@geminga/protocol/grpc';
import { type Message, messageBytes } from '@geminga/protocol/messages';
import type { ByteBudget } from '@geminga/runtime';
import type { ServerUnaryCall } from '@grpc/grpc-js';
import type { Publisher, PublisherListener } from '../routing/api.ts';
import { openPublisher } from '../routing/open-publisher.ts';
import { type CallContext, callerOf, clientOf } from './call.ts';
import { type Decoded, requestOf } from './decoded.ts';
import { codecOf, type Packed, Packer } from './packer.ts';
import { releaseRequest } from './plain-calls.ts';
import { publisherRequestOf } from './produce-call.ts';
import { Receipts } from './receipts.ts';
import { checkMessageCount, invalid, notStored } from './wire.ts';

const CALL_OVERHEAD_BYTES = 8 * 1024;

/** A producer that lives for one request. */
export class PublishCall extends Receipts implements PublisherListener {
  private failure: GemingaError | undefined;
  private cancel: (() => void) | undefined;
  private wake: (() => void) | undefined;
  private waitingBytes = 0;
  private isPublished = false;

  /** @param waiting Counts the requests of all calls that cannot be published yet, unless the tenant has its own. */
  constructor(
    private readonly call: ServerUnaryCall<Decoded<PublishRequest>, unknown>,
    private readonly context: CallContext,
    private waiting: ByteBudget,
  ) {
    super();
  }

  async run(): Promise<Init<PublishResponse>> {
    const { call } = this;
    const { router, clock } = this.context;
    const request = requestOf(call);
    const { topic, messages } = request;
    if (messages.length === 0) throw invalid('the request has no messages');
    checkMessageCount(messages.length);
    this.waiting = router.broker.quotas.budgetsOf(topic)?.requests ?? this.waiting;
    const codec = await codecOf(request);
    const asked = { ...publisherRequestOf('unary', request), client: clientOf(call) };
    call.once('cancelled', () => this.stop());

    let publisher: Publisher | undefined;
    try {
      const opening = await openPublisher(router, callerOf(call), topic, asked, this);
      publisher = opening.publisher;
      releaseRequest(call);
      this.cancel = () => opening.publisher.abandon();
      const entries = allOrNone(new Packer(request, codec, opening, clock).pack(messages));
      await this.waitForRoom(publisher);
      if (call.cancelled || this.failure) throw notStored();
      for (const { entry, sequenceIds } of entries) this.publish(publisher, entry, sequenceIds);
    } catch (error) {
      throw this.failure ?? error;
    } finally {
      this.waiting.release(this.waitingBytes);
      this.isPublished = true;
      await publisher?.close();
    }
    return this.response(messages.length);
  }

  queued(cancel: () => void): void {
    if (this.isPublished) return;
    this.cancel ??= cancel;
    if (this.call.cancelled || !this.mayWait()) this.context.clock.defer(() => this.stop());
  }

  closed(reason: GemingaError): void {
    this.failure ??= reason;
    this.wake?.();
  }

  private stop(): void {
    this.cancel?.();
    this.wake?.();
  }

  private async waitForRoom({ budgets }: Publisher): Promise<void> {
    for (const budget of budgets) {
      if (!budget.exhausted || this.call.cancelled || this.failure || !this.mayWait()) continue;
      await new Promise<void>((resolve) => budget.whenRoom((this.wake = resolve)));
    }
  }

  /** A unary request cannot be left unread, so only so many can wait. */
  private mayWait(): boolean {
    if (this.waitingBytes > 0) return true;
    if (this.waiting.exhausted) {
      this.failure ??= new GemingaError(
        'QueueFull',
        'too many requests are waiting to be published; try again shortly',
      );
      return false;
    }
    this.waitingBytes = CALL_OVERHEAD_BYTES;
    for (const message of requestOf(this.call).messages)
      this.waitingBytes += messageBytes(message as Message) + message.text.length;
    this.waiting.take(this.waitingBytes);
    return true;
  }

  private response(count: number): Init<PublishResponse> {
    if (this.ready.length < count) throw this.failure ?? notStored();
    const duplicates: number[] = [];
    const ids = this.ready.map(({ id, error, duplicate }, index): Init<MessageId> => {
      if (error) throw refusalOf(index, fromErrorDetail(error as ErrorDetail));
      if (duplicate) duplicates.push(index);
      return id ?? {};
    });
    return { ids, duplicates };
  }
}

function allOrNone(packed: readonly Packed[]): Extract<Packed, { entry: Buffer }>[] {
  let index = 0;
  return packed.map((item) => {
    if ('refusal' in item) throw refusalOf(index, item.refusal);
    index += item.sequenceIds.length;
    return item;
  });
}

function refusalOf(index: number, { code, message }: GemingaError): GemingaError {
  return new GemingaError(code, `messages[${index}]: ${message}`);
}
