import type { DiskFile } from '@geminga/runtime';

export type Readable = Pick<DiskFile, 'read'>;

/** How Linux reports a bad sector, and a file system's own checksum. Node has no name for the last two. */
const UNREADABLE = { codes: ['EIO', 'ENODATA', 'EILSEQ'], errnos: [-74, -117] };

/** Up to `bytes` from `position`: fewer at the end of the file. */
export async function readAt(file: Readable, position: number, bytes: number): Promise<Buffer> {
  const buffer = Buffer.allocUnsafeSlow(bytes);
  return buffer.subarray(0, await file.read(buffer, position));
}

/** For `catch`: a missing file gives `undefined`. */
export function ignoreMissing(error: unknown): undefined {
  if (codeOf(error) !== 'ENOENT') throw error;
  return undefined;
}

export function isOutOfSpace(error: unknown): boolean {
  return codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';
}

/** The disk cannot give these bytes, as opposed to a lack of handles, memory or permission. */
export function isUnreadable(error: unknown): boolean {
  const { code = '', errno = 0 } = (error ?? {}) as NodeJS.ErrnoException;
  return UNREADABLE.codes.includes(code) || UNREADABLE.errnos.includes(errno);
}

export function roundUp(bytes: number, unitBytes: number): number {
  return Math.ceil(bytes / unitBytes) * unitBytes;
}

function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | undefined)?.code;
}
