import { GemingaError } from '../errors.ts';
import { checkLimit } from '../limit-checks.ts';
import { UNCOMPRESSED_BYTES_MAX } from '../limits.ts';
import { ProtoReader } from '../proto-reader.ts';

/** In the order of their numbers, which are the same in Pulsar's metadata and in our .proto. */
export const COMPRESSIONS = ['none', 'lz4', 'zlib', 'zstd', 'snappy'] as const;
export type Compression = (typeof COMPRESSIONS)[number];
type CodecName = Exclude<Compression, 'none'>;

/** How many times larger each format can make its bytes. A size that is claimed beyond that is not set aside. */
const EXPANSION_MAX: Record<CodecName, number> = { lz4: 256, zlib: 1040, zstd: 32_768, snappy: 32 };

const ZLIB_CHUNK_BYTES_MIN = 64;

export interface Codec {
  readonly name: CodecName;
  compress(plain: Uint8Array): Uint8Array;
  /** Allocates no more than about `plainBytes`, whatever the compressed bytes claim. */
  decompress(compressed: Buffer, plainBytes: number): Uint8Array;
}

/** A process pays for a codec only when it first meets it. */
const LOADERS: Record<CodecName, () => Promise<Codec>> = {
  async lz4() {
    // Pulsar stores a bare block. The library puts the plain size before it.
    const { compressSync, uncompressSync } = await import('lz4-napi');
    return {
      name: 'lz4',
      compress: (plain) => compressSync(asBuffer(plain)).subarray(4),
      decompress(compressed, plainBytes) {
        const size = Buffer.allocUnsafe(4);
        size.writeUInt32LE(plainBytes);
        return uncompressSync(Buffer.concat([size, compressed]));
      },
    };
  },

  async zlib() {
    const { constants, deflateSync, inflateSync } = await import('node:zlib');
    return {
      name: 'zlib',
      compress: (plain) => deflateSync(plain),
      // Pulsar's Java client flushes its stream and never finishes it.
      decompress: (compressed, plainBytes) =>
        inflateSync(compressed, { finishFlush: constants.Z_SYNC_FLUSH, ...outputOf(plainBytes) }),
    };
  },

  async zstd() {
    const zlib: Partial<typeof import('node:zlib')> = await import('node:zlib');
    const { zstdCompressSync, zstdDecompressSync } = zlib;
    if (zstdCompressSync !== undefined && zstdDecompressSync !== undefined) {
      return {
        name: 'zstd',
        compress: (plain) => zstdCompressSync(plain),
        decompress: (compressed, plainBytes) => zstdDecompressSync(compressed, outputOf(plainBytes)),
      };
    }
    const wasm = await import('@bokuweb/zstd-wasm');
    await wasm.init();
    return {
      name: 'zstd',
      compress: (plain) => wasm.compress(plain),
      decompress(compressed, plainBytes) {
        expectSize(zstdContentBytes(compressed) ?? plainBytes, plainBytes);
        return wasm.decompress(compressed, { defaultHeapSize: plainBytes });
      },
    };
  },

  async snappy() {
    const { compressSync, uncompressSync } = await import('snappy');
    return {
      name: 'snappy',
      compress: (plain) => compressSync(plain),
      decompress(compressed, plainBytes) {
        expectSize(new ProtoReader(compressed, 0, compressed.length).uint(), plainBytes);
        return uncompressSync(compressed, { asBuffer: true }) as Buffer;
      },
    };
  },
};

const loading = new Map<CodecName, Promise<void>>();
const loaded = new Map<CodecName, Codec | GemingaError>();

export async function loadCodec(compression: Compression): Promise<Codec | undefined> {
  await pendingCodec(compression);
  return compression === 'none' ? undefined : loadedCodec(compression);
}

/** Starts to load the codec. Undefined once that has succeeded or failed. */
export function pendingCodec(name: Compression): Promise<void> | undefined {
  if (name === 'none' || loaded.has(name)) return undefined;
  const pending =
    loading.get(name) ??
    LOADERS[name]()
      .catch((cause: unknown) => explain('Internal', `the ${name} codec cannot be loaded`, cause))
      .then((outcome) => void loaded.set(name, outcome));
  loading.set(name, pending);
  return pending;
}

export function decompress(
  name: CodecName,
  compressed: Buffer,
  plainBytes: number,
  plainBytesMax = UNCOMPRESSED_BYTES_MAX,
): Buffer {
  checkLimit('the payload', plainBytes, 'bytes uncompressed', plainBytesMax);
  // Clients disagree on how nothing is compressed.
  if (plainBytes === 0 && compressed.length === 0) return compressed;
  const codec = loadedCodec(name);
  try {
    if (plainBytes > compressed.length * EXPANSION_MAX[name])
      throw new Error(`${compressed.length} bytes cannot hold the ${plainBytes} that its metadata says`);
    const plain = codec.decompress(compressed, plainBytes);
    expectSize(plain.length, plainBytes);
    return asBuffer(plain);
  } catch (cause) {
    throw explain('Malformed', `the payload cannot be decompressed with ${name}`, cause);
  }
}

function loadedCodec(name: CodecName): Codec {
  const codec = loaded.get(name) ?? new GemingaError('Internal', `the ${name} codec is not loaded yet`);
  if (codec instanceof GemingaError) throw codec;
  return codec;
}

/** In one piece. Node would otherwise gather small ones and then join them, which takes twice the memory. */
function outputOf(plainBytes: number): { chunkSize: number; maxOutputLength: number } {
  return { chunkSize: Math.max(ZLIB_CHUNK_BYTES_MIN, plainBytes + 1), maxOutputLength: plainBytes + 1 };
}

/** The size that a ZSTD frame's header declares, if it declares one (RFC 8878, section 3.1.1.1). */
function zstdContentBytes(frame: Buffer): number | undefined {
  if (frame.length < 6 || frame.readUInt32LE(0) !== 0xfd2fb528) throw new Error('it is no ZSTD frame');
  const descriptor = frame.readUInt8(4);
  const isSingleSegment = (descriptor & 0x20) !== 0;
  const dictionaryIdBytes = (1 << (descriptor & 3)) >> 1;
  const at = 5 + (isSingleSegment ? 0 : 1) + dictionaryIdBytes;
  switch (descriptor >> 6) {
    case 0:
      return isSingleSegment ? frame.readUInt8(at) : undefined;
    case 1:
      return frame.readUInt16LE(at) + 256;
    case 2:
      return frame.readUInt32LE(at);
    default:
      return Number(frame.readBigUInt64LE(at));
  }
}

function expectSize(foundBytes: number, plainBytes: number): void {
  if (foundBytes !== plainBytes) {
    throw new Error(`it holds ${foundBytes} bytes, and its metadata says ${plainBytes}`);
  }
}

function explain(code: 'Internal' | 'Malformed', what: string, cause: unknown): GemingaError {
  return new GemingaError(code, `${what}: ${GemingaError.from(cause).message}`, { cause });
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
