import { FieldWriter } from '../messages/field-writer.ts';
import { writeUint32 } from '../proto-writer.ts';

/*
 * A frame is one message as gRPC puts it on an HTTP/2 stream:
 *
 *   u8 1 if it is compressed | u32 length | message
 */
export const FRAME_PREFIX_BYTES = 5;

/** For a message of at most so many bytes. */
export function beginFrame(bytesMax: number): FieldWriter {
  const writer = new FieldWriter(FRAME_PREFIX_BYTES + bytesMax);
  writer.position = FRAME_PREFIX_BYTES;
  return writer;
}

export function endFrame(writer: FieldWriter): Buffer {
  writer.buffer[0] = 0;
  writeUint32(writer.buffer, 1, writer.position - FRAME_PREFIX_BYTES);
  return writer.written;
}

export function frameOf(message: Uint8Array): Buffer {
  const writer = beginFrame(message.length);
  writer.raw(message);
  return endFrame(writer);
}
