import type { Writable } from 'node:stream';
import { FieldWriter } from '../messages/field-writer.ts';
import { writeUint32 } from '../proto-writer.ts';

/*
 * A frame is one message as gRPC puts it on an HTTP/2 stream:
 *
 *   u8 1 if it is compressed | u32 length | message
 */
export const FRAME_PREFIX_BYTES = 5;

/** Whole, or in pieces that are sent one after the other. */
export type Frame = Buffer | readonly Uint8Array[];

/** For a message of at most so many bytes. */
export function beginFrame(bytesMax: number): FieldWriter {
  const writer = new FieldWriter(FRAME_PREFIX_BYTES + bytesMax);
  writer.position = FRAME_PREFIX_BYTES;
  return writer;
}

/** The message may have further bytes, which are sent from elsewhere. */
export function endFrame(writer: FieldWriter, bytesElsewhere = 0): Buffer {
  writer.buffer[0] = 0;
  writeUint32(writer.buffer, 1, writer.position - FRAME_PREFIX_BYTES + bytesElsewhere);
  return writer.written;
}

export function frameOf(message: Uint8Array): Buffer {
  const writer = beginFrame(message.length);
  writer.raw(message);
  return endFrame(writer);
}

export function writeFrame(stream: Writable, frame: Frame, written?: () => void): void {
  if (Buffer.isBuffer(frame)) return void stream.write(frame, written);
  stream.cork();
  frame.forEach((piece, index) => stream.write(piece, index === frame.length - 1 ? written : undefined));
  stream.uncork();
}
