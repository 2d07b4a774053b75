import protobuf from 'protobufjs';
import { GemingaError } from './errors.ts';
import { LENGTH_DELIMITED, ProtoReader } from './proto-reader.ts';

/** Throws before a request is decoded if it has too many parts. A byte can make one, which then takes a hundred. */
export function checkPartCount(type: protobuf.Type, bytes: Uint8Array, partsMax: number): void {
  if (
    bytes.length > partsMax &&
    countParts(type, new ProtoReader(bytes, 0, bytes.length), partsMax) > partsMax
  )
    throw tooManyParts(partsMax);
}

export function tooManyParts(partsMax: number): GemingaError {
  return new GemingaError(
    'InvalidArgument',
    `the request has more than ${partsMax} messages, properties, entries and ids in all`,
  );
}

/** How many embedded messages and items of lists and maps there are. It stops soon after the limit. */
function countParts(type: protobuf.Type, reader: ProtoReader, partsMax: number): number {
  let count = 0;
  while (!reader.done && count <= partsMax) {
    const tag = reader.uint();
    const field = type.fieldsById[tag >>> 3];
    const isDelimited = (tag & 7) === LENGTH_DELIMITED;
    if (isDelimited && field?.resolvedType instanceof protobuf.Type && !field.map) {
      count += 1 + countParts(field.resolvedType, reader.embedded(), partsMax);
    } else if (isDelimited && field?.repeated && field.type !== 'string' && field.type !== 'bytes') {
      // Packed varints, each of which ends in such a byte.
      for (const byte of reader.view()) if (byte < 0x80) count++;
    } else {
      if (field?.repeated || field?.map) count++;
      reader.skip(tag);
    }
  }
  return count;
}
