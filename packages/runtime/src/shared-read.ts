import { type OnReadOpts, Socket, type SocketConstructorOpts } from 'node:net';

/** One for all connections: each read is dealt with before the next begins. */
const readBuffer = Buffer.allocUnsafeSlow(512 * 1024);
const BUFFERS = {
  long: readBuffer,
  medium: readBuffer.subarray(0, 64 * 1024),
  short: readBuffer.subarray(0, 16 * 1024),
};

export type ReadLength = keyof typeof BUFFERS;

/**
 * A socket's `onread`, whose chunks are reused once `onChunk` returns. Ordinary reads allocate 64 KiB each, and
 * collecting those costs more than all else that is done to a batch. `nextLength` is asked after each read.
 */
export function sharedRead(onChunk: (chunk: Buffer) => void, nextLength?: () => ReadLength): OnReadOpts {
  const callback = (length: number): boolean => {
    onChunk(readBuffer.subarray(0, length));
    return true;
  };
  return { buffer: nextLength ? () => BUFFERS[nextLength()] : readBuffer, callback };
}

/**
 * Takes over a paused socket that a server accepted, and returns one that reads in that way.
 * Node has no way to ask a server for `onread`, hence the move of the private handle.
 */
export function readWithoutAllocating(
  accepted: Socket,
  onChunk: (chunk: Buffer) => void,
  nextLength?: () => ReadLength,
): Socket {
  // What TLS has decrypted, and what was read to tell plaintext from TLS, would stay behind.
  if ('encrypted' in accepted || accepted.readableLength > 0) return accepted.on('data', onChunk).resume();
  const donor = accepted as Socket & { _handle: unknown };
  const handle = donor._handle;
  donor._handle = null;
  donor.destroy();
  return new Socket({ handle, onread: sharedRead(onChunk, nextLength) } as SocketConstructorOpts).resume();
}
