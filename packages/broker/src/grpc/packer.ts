import { GemingaError, type Uint64 } from '@geminga/protocol';
import type * as wire from '@geminga/protocol/grpc';
import {
  checkMessage,
  COMPRESSIONS,
  EntryDraft,
  loadCodec,
  sequenceIdAfter,
  type Codec,
  type Message,
} from '@geminga/protocol/messages';
import type { Clock } from '@geminga/runtime';
import { enumValue, invalid } from './wire.ts';

/** An entry with the sequence ids of its messages, or one message that was refused. */
export type Packed =
  | { readonly entry: Buffer; readonly plainBytes: number; readonly sequenceIds: readonly Uint64[] }
  | { readonly refusal: GemingaError; readonly sequenceIds: readonly [Uint64] };

/** Turns the plain messages of one call into entries. */
export class Packer {
  private nextSequenceId: Uint64 = 0;

  private constructor(
    private readonly batching: boolean,
    private readonly codec: Codec | undefined,
    private readonly clock: Clock,
  ) {}

  static async create({ batching, compression }: wire.OpenProducer, clock: Clock): Promise<Packer> {
    return new Packer(batching, await loadCodec(enumValue(COMPRESSIONS, compression, 'compression')), clock);
  }

  /** Accounts for every message, in order. */
  pack(producerName: string, messages: readonly wire.Message[]): Packed[] {
    const origin = { producerName, publishTimeMs: this.clock.now(), codec: this.codec };
    const packed: Packed[] = [];
    let draft: EntryDraft | undefined;
    let sequenceIds: Uint64[] = [];
    const seal = (): void => {
      if (draft !== undefined)
        packed.push({ entry: draft.seal(origin), plainBytes: draft.plainBytes, sequenceIds });
      draft = undefined;
      sequenceIds = [];
    };

    for (const fields of messages) {
      const sequenceId = fields.sequenceId ?? this.nextSequenceId;
      this.nextSequenceId = sequenceIdAfter(sequenceId);
      let message: Message;
      let bytes: number;
      try {
        message = toMessage(fields, sequenceId);
        bytes = checkMessage(message);
      } catch (error) {
        seal();
        packed.push({ refusal: GemingaError.from(error), sequenceIds: [sequenceId] });
        continue;
      }
      if (!(this.batching && draft?.tryAdd(message, bytes))) {
        seal();
        draft = new EntryDraft(message, bytes);
      }
      sequenceIds.push(sequenceId);
    }
    seal();
    return packed;
  }
}

function toMessage(fields: wire.Message, sequenceId: Uint64): Message {
  const { value, text, nullValue, key, binaryKey, orderingKey, properties, eventTimeMs, schemaVersion } =
    fields;
  if (text !== '' && value.length > 0) throw invalid('a message has a value or a text, not both');
  return {
    value: text === '' ? value : Buffer.from(text),
    nullValue,
    key,
    binaryKey,
    orderingKey,
    properties,
    eventTimeMs,
    sequenceId,
    schemaVersion,
  };
}
