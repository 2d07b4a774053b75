import { Socket, type SocketConstructorOpts } from 'node:net';

/** One for all connections: each read is dealt with before the next begins. */
const readBuffer = Buffer.allocUnsafeSlow(512 * 1024);

/**
 * Takes over a paused socket that a server accepted, and returns one whose reads go into a reused buffer.
 *
 * Ordinary reads allocate 64 KiB each, and collecting those costs more than all else that is done to a batch.
 * Node has `onread` for this but no way to ask a server for it, hence the move of the private handle.
 */
export function readWithoutAllocating(accepted: Socket, onChunk: (chunk: Buffer) => void): Socket {
  const donor = accepted as Socket & { _handle: unknown };
  const handle = donor._handle;
  donor._handle = null;
  donor.destroy();

  const callback = (length: number): boolean => {
    onChunk(readBuffer.subarray(0, length));
    return true;
  };
  return new Socket({ handle, onread: { buffer: readBuffer, callback } } as SocketConstructorOpts).resume();
}
