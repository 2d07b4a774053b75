import { invalidSchema, quote, type SchemaInfo, type SchemaType } from '@geminga/protocol';
import { isAscii } from 'node:buffer';
import { TextDecoder } from 'node:util';
import type { Cell, ScalarKind } from '../schema.ts';
import { utf8Text, type Long } from './byte-reader.ts';
import { misfit } from './misfit.ts';
import type { Codec } from './shape.ts';
import { checkDate, SECONDS_PER_DAY, timeOfDay, timestamp, timestampOfSeconds } from './times.ts';

type FixedWidthType = Exclude<
  SchemaType,
  'NONE' | 'STRING' | 'JSON' | 'AVRO' | 'PROTOBUF' | 'PROTOBUF_NATIVE' | 'KEY_VALUE'
>;

export const BYTES: Codec = scalar('binary', (bytes) => bytes);

/** Java's `Date`, `Time` and `Timestamp` are all written as an instant. */
const EPOCH_MILLIS = fixedWidth('timestamp', 8, (bytes) => timestamp(longAt(bytes, 0), 'millis'));

/** As the Java client writes them. */
export const FIXED_WIDTH: Readonly<Record<FixedWidthType, Codec>> = {
  BOOLEAN: fixedWidth('boolean', 1, (bytes) => bytes[0] !== 0),
  INT8: fixedWidth('int', 1, (bytes) => bytes.readInt8()),
  INT16: fixedWidth('int', 2, (bytes) => bytes.readInt16BE()),
  INT32: fixedWidth('int', 4, (bytes) => bytes.readInt32BE()),
  INT64: fixedWidth('long', 8, (bytes) => longAt(bytes, 0)),
  FLOAT: fixedWidth('float', 4, (bytes) => bytes.readFloatBE()),
  DOUBLE: fixedWidth('double', 8, (bytes) => bytes.readDoubleBE()),
  DATE: EPOCH_MILLIS,
  TIME: EPOCH_MILLIS,
  TIMESTAMP: EPOCH_MILLIS,
  INSTANT: fixedWidth('timestamp', 12, (bytes) => timestampOfSeconds(longAt(bytes, 0), bytes.readInt32BE(8))),
  LOCAL_DATE: fixedWidth('date', 8, (bytes) => checkDate(longAt(bytes, 0))),
  LOCAL_TIME: fixedWidth('time', 8, (bytes) => timeOfDay(longAt(bytes, 0), 'nanos')),
  LOCAL_DATE_TIME: fixedWidth('local_timestamp', 16, (bytes) => {
    const micros = timeOfDay(longAt(bytes, 8), 'nanos');
    const seconds = checkDate(longAt(bytes, 0)) * SECONDS_PER_DAY + Math.floor(micros / 1e6);
    return timestampOfSeconds(seconds, (micros % 1e6) * 1000);
  }),
};

/** The Java client names its character set in a property. */
export function stringCodec({ properties }: SchemaInfo): Codec {
  return scalar('string', textReader(properties.__charset ?? 'UTF-8'));
}

function textReader(charset: string): (bytes: Buffer) => string {
  // `TextDecoder` takes all but the first of these names for other encodings than Java does.
  switch (charset.toUpperCase()) {
    case 'UTF-8':
      return (bytes) => utf8Text(bytes);
    case 'ISO-8859-1':
      return (bytes) => bytes.toString('latin1');
    case 'US-ASCII':
      return (bytes) => {
        if (isAscii(bytes)) return bytes.toString('latin1');
        throw misfit('its text is not ASCII');
      };
    case 'UTF-16': {
      const [big, little] = [strictReader('UTF-16BE'), strictReader('UTF-16LE')];
      return (bytes) => (bytes[0] === 0xff && bytes[1] === 0xfe ? little(bytes) : big(bytes));
    }
    default:
      return strictReader(charset);
  }
}

function strictReader(charset: string): (bytes: Buffer) => string {
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(charset, { fatal: true });
  } catch {
    throw invalidSchema(`the character set ${quote(charset)} is unknown`);
  }
  return (bytes) => {
    try {
      return decoder.decode(bytes);
    } catch {
      throw misfit(`its text is not ${charset}`);
    }
  };
}

function scalar(kind: ScalarKind, read: (bytes: Buffer) => Cell): Codec {
  return { shape: { kind }, isRecord: false, read };
}

function fixedWidth(kind: ScalarKind, width: number, read: (bytes: Buffer) => Cell): Codec {
  return scalar(kind, (bytes) => {
    if (bytes.length !== width) throw misfit(`it has ${bytes.length} bytes, and its type has ${width}`);
    return read(bytes);
  });
}

function longAt(bytes: Buffer, offset: number): Long {
  const rounded = bytes.readInt32BE(offset) * 2 ** 32 + bytes.readUInt32BE(offset + 4);
  return Number.isSafeInteger(rounded) ? rounded : bytes.readBigInt64BE(offset);
}
