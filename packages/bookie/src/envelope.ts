import { checkFormatVersion } from '@geminga/protocol';
import { crc32c } from '@node-rs/crc32';

export const FORMAT_VERSION = 1;

/** Manifest, segment header, index summary. */
export type Magic = 'GMMF' | 'GMSG' | 'GMIX';

const AT = { magic: 0, checksum: 4, version: 8, bodyBytes: 12, body: 16 } as const;

/** Frames `body` in the one layout that no release may change, so that each can tell newer from damaged. */
export function wrap(magic: Magic, body: Buffer): Buffer {
  const bytes = Buffer.alloc(AT.body + body.length);
  bytes.write(magic, AT.magic, 'latin1');
  bytes.writeUInt32LE(FORMAT_VERSION, AT.version);
  bytes.writeUInt32LE(body.length, AT.bodyBytes);
  body.copy(bytes, AT.body);
  bytes.writeUInt32LE(crc32c(bytes.subarray(AT.version)), AT.checksum);
  return bytes;
}

/** The body of the envelope that `bytes` starts with, unless it is torn or damaged. */
export function unwrap(magic: Magic, bytes: Buffer, path: string): Buffer | undefined {
  if (bytes.length < AT.body || bytes.toString('latin1', AT.magic, AT.checksum) !== magic) return undefined;
  const end = AT.body + bytes.readUInt32LE(AT.bodyBytes);
  if (crc32c(bytes.subarray(AT.version, end)) !== bytes.readUInt32LE(AT.checksum)) return undefined;
  checkFormatVersion(path, bytes.readUInt32LE(AT.version), FORMAT_VERSION);
  return bytes.subarray(AT.body, end);
}
