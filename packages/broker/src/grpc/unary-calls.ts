import { GemingaError } from '@geminga/protocol';
import type * as wire from '@geminga/protocol/grpc';
import { ByteBudget } from '@geminga/runtime';
import type { EntryId } from '@geminga/topic';
import type { handleUnaryCall, ServerUnaryCall } from '@grpc/grpc-js';
import type { Placed, Publisher, PublisherListener } from '../routing/api.ts';
import { answer, type CallContext, callerOf } from './call.ts';
import { requestOf, type Decoded } from './decoded.ts';
import { lookUp } from './lookup.ts';
import { Packer, type Packed } from './packer.ts';
import { checkMessageCount, invalid, notStored, toMessageId } from './wire.ts';

/** A unary request cannot be left unread. This much may wait for the publish budget; the rest is refused. */
const WAITING_BYTES_MAX = 32 * 1024 * 1024;
const CALL_OVERHEAD_BYTES = 8 * 1024;

interface UnaryCalls {
  readonly publish: handleUnaryCall<Decoded<wire.PublishRequest>, wire.Init<wire.PublishResponse>>;
  readonly getLastMessageId: handleUnaryCall<
    Decoded<wire.GetLastMessageIdRequest>,
    wire.Init<wire.GetLastMessageIdResponse>
  >;
  readonly lookup: handleUnaryCall<Decoded<wire.LookupRequest>, wire.Init<wire.LookupResponse>>;
}

export function unaryCalls(context: CallContext, isAdvertised: boolean): UnaryCalls {
  const { service, router, clock, logger } = context;
  const waiting = new ByteBudget(WAITING_BYTES_MAX);

  async function waitForRoom(
    { budgets }: Publisher,
    entries: readonly { plainBytes: number }[],
  ): Promise<void> {
    if (!budgets.some((budget) => budget.exhausted)) return;
    if (waiting.exhausted) throw new GemingaError('QueueFull', 'the broker is overloaded; try again shortly');
    // The call holds on to its request, however well the entries have compressed.
    const bytes = entries.reduce((sum, { plainBytes }) => sum + plainBytes, CALL_OVERHEAD_BYTES);
    waiting.take(bytes);
    for (const budget of budgets)
      if (budget.exhausted) await new Promise<void>((resolve) => budget.whenRoom(resolve));
    waiting.release(bytes);
  }

  async function publish(
    call: ServerUnaryCall<Decoded<wire.PublishRequest>, unknown>,
  ): Promise<wire.Init<wire.PublishResponse>> {
    const request = requestOf(call);
    const { topic, producerName, messages } = request;
    if (messages.length === 0) throw invalid('the request has no messages');
    checkMessageCount(messages.length);
    const packer = await Packer.create(request, clock);

    const confirmed: Placed<EntryId>[] = [];
    let failure: GemingaError | undefined;
    const listener: PublisherListener = {
      confirmed(ledgerId, firstEntryId, count, partition) {
        for (let offset = 0; offset < count; offset++)
          confirmed.push({ ledgerId, entryId: firstEntryId + offset, partition });
      },
      closed: (reason) => (failure ??= reason),
    };
    const producer = await router.openProducer(
      callerOf(call),
      topic,
      { name: producerName || undefined, isBrief: true },
      listener,
    );
    call.once('cancelled', () => producer.abandon());
    let entries;
    try {
      entries = allOrNone(packer.pack(producer.name, messages));
      await waitForRoom(producer, entries);
      if (!call.cancelled) for (const { entry } of entries) producer.publish(entry);
    } finally {
      await producer.close();
    }

    const ids = entries.flatMap(({ sequenceIds: { length } }, at) => {
      const id = confirmed[at];
      if (id === undefined) throw failure ?? notStored();
      return Array.from({ length }, (_, index) => toMessageId(id, index, length > 1 ? length : undefined));
    });
    return { ids };
  }

  async function getLastMessageId(
    call: ServerUnaryCall<Decoded<wire.GetLastMessageIdRequest>, unknown>,
  ): Promise<wire.Init<wire.GetLastMessageIdResponse>> {
    const lasts = await router.lastMessages(callerOf(call), requestOf(call).topic);
    const ids = lasts.map((last) => toMessageId(last, (last.batchSize ?? 1) - 1, last.batchSize));
    return ids[0]?.partition === undefined ? { id: ids[0] } : { partitionIds: ids };
  }

  return {
    publish: answer(logger, publish),
    getLastMessageId: answer(logger, getLastMessageId),
    lookup: answer(logger, async (call) => {
      const timeoutMs = Number(call.getDeadline()) - clock.now();
      return lookUp(service, isAdvertised, callerOf(call).principal, requestOf(call).topic, timeoutMs);
    }),
  };
}

function allOrNone(packed: readonly Packed[]): Extract<Packed, { entry: Buffer }>[] {
  let index = 0;
  return packed.map((item) => {
    if ('refusal' in item)
      throw new GemingaError(item.refusal.code, `messages[${index}]: ${item.refusal.message}`);
    index += item.sequenceIds.length;
    return item;
  });
}
