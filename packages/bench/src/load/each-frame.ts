import { ProtoReader } from '@geminga/protocol';

const LENGTH_BYTES = 4;

/** `reader` is at the start of the command. An entry, if there is one, lies between the two ends. */
export type FrameHandler = (type: number, reader: ProtoReader, commandEnd: number, frameEnd: number) => void;

/** Walks a broker's whole frames in place, and returns how many bytes those were. */
export function eachFrame(bytes: Buffer, handle: FrameHandler): number {
  const reader = new ProtoReader(bytes, 0, bytes.length);
  let at = 0;
  while (at + LENGTH_BYTES <= bytes.length) {
    const end = at + LENGTH_BYTES + bytes.readUInt32BE(at);
    if (end > bytes.length) break;
    // Every broker writes the envelope as the type's tag, the type, the command's tag and the command.
    reader.position = at + 2 * LENGTH_BYTES + 1;
    const type = reader.uint();
    reader.uint();
    handle(type, reader, reader.fieldEnd(), end);
    at = end;
  }
  return at;
}
