import { GemingaError, type Message, type Schema } from '@geminga/client';
import { auto } from '@geminga/client/schema';
import { toJsonValue } from '@geminga/client/schema/internal';

export { base64 } from '@geminga/client/schema/internal';

/** A value as its schema has it, in JSON's types, or why it cannot be had. Empty if the bytes say it all. */
export interface Decoded {
  readonly decoded?: unknown;
  readonly undecodable?: string;
}

/** Text is shown as it was written: parsing JSON would round its long numbers. */
const SHOWN_AS_STORED = ['NONE', 'STRING', 'JSON'];

/** Decodes the messages whose schema is a binary one. */
export function binarySchemas(): Schema<unknown> {
  const any = auto();
  return {
    ...any,
    decoder: (writer) =>
      writer && !SHOWN_AS_STORED.includes(writer.type) ? any.decoder(writer) : () => undefined,
  };
}

export function decodedOf(message: Message<unknown>): Decoded {
  try {
    const { value } = message;
    return value === undefined || value === message.data ? {} : { decoded: toJsonValue(value) };
  } catch (error) {
    return message.nullValue ? {} : { undecodable: GemingaError.from(error).message };
  }
}
