import { GemingaError, isErrorCode, LENGTH_DELIMITED, ProtoReader, tag, VARINT } from '@geminga/protocol';
import { crc32c } from '@node-rs/crc32';
import { malformed, type Frame } from './frames.ts';
import type { HeaderWriter } from './header-writer.ts';

/** The fields of a frame's header. All but the handshake's may repeat. */
export const HEADER = { hello: 1, welcome: 2, call: 3, answer: 4 } as const;

/** Every message that can tell of a failure has these, so that any release can read why it was refused. */
const ERROR = { code: 14, message: 15 } as const;
const ERROR_CHARACTERS_MAX = 1000;
/** Higher numbers are left to later releases, and passed over. */
const FIELD_NUMBER_MAX = 15;

/** One message of a header. A field that is missing is zero or empty. */
export class Fields {
  private readonly numbers: number[] = [];
  private delimited: [field: number, bytes: Uint8Array][] | undefined;

  constructor(reader: ProtoReader) {
    while (!reader.done) {
      const key = reader.uint();
      const field = Math.floor(key / 8);
      if (field > FIELD_NUMBER_MAX) reader.skip(key);
      else if (key === tag(field, VARINT)) this.numbers[field] = reader.uint();
      else if (key === tag(field, LENGTH_DELIMITED)) (this.delimited ??= []).push([field, reader.view()]);
      else reader.skip(key);
    }
  }

  uint(field: number): number {
    return this.numbers[field] ?? 0;
  }

  text(field: number): string {
    return Buffer.concat(this.all(field)).toString();
  }

  /** Each occurrence of a field of packed varints. */
  lists(field: number): number[][] {
    return this.all(field).map((bytes) => {
      const values: number[] = [];
      for (const reader = new ProtoReader(bytes, 0, bytes.length); !reader.done;) values.push(reader.uint());
      return values;
    });
  }

  error(): GemingaError | undefined {
    const code = this.text(ERROR.code);
    if (code === '') return undefined;
    return new GemingaError(isErrorCode(code) ? code : 'Internal', this.text(ERROR.message));
  }

  private all(field: number): Uint8Array[] {
    return this.delimited?.filter(([found]) => found === field).map(([, bytes]) => bytes) ?? [];
  }
}

export function writeError(writer: HeaderWriter, { code, message }: GemingaError): void {
  writer.text(ERROR.code, code);
  writer.text(ERROR.message, message.slice(0, ERROR_CHARACTERS_MAX));
}

/** Gives the payload's next bytes, if they have that checksum. */
export type TakeRun = (bytes: number, checksum: number) => Buffer;

/** Decodes all of a frame, so that nothing of a malformed one is acted on. */
export function decodeFrame<T>(
  { header, payload }: Frame,
  field: number,
  decode: (fields: Fields, takeRun: TakeRun) => T,
): T[] {
  let at = 0;
  const takeRun: TakeRun = (bytes, checksum) => {
    const run = payload.subarray(at, (at += bytes));
    // A run that the payload has no room for is reported below.
    if (run.length === bytes && crc32c(run) !== checksum) throw malformed('a run in it fails its checksum');
    return run;
  };
  const messages: T[] = [];
  for (const reader = new ProtoReader(header, 0, header.length); !reader.done;) {
    if (reader.uint() !== tag(field, LENGTH_DELIMITED)) throw malformed('it holds an unexpected message');
    messages.push(decode(new Fields(reader.embedded()), takeRun));
  }
  if (at !== payload.length) throw malformed(`it names ${at} bytes of runs, and has ${payload.length}`);
  return messages;
}
