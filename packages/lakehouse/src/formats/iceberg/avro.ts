/* Avro container files, whole and in memory. avsc's own are streams, which take a file that is cut short for a whole. */
import { randomBytes } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { type AvroType, parseAvro } from '@geminga/protocol/avro';
import avro from 'avsc';
import { LRUCache } from 'lru-cache';
import { checkBounds } from './avro-bounds.ts';

const MAGIC = Buffer.from('Obj\x01', 'latin1');
const SYNC_BYTES = 16;
const RECORDS_PER_BLOCK = 256;
/** Many times what our blocks hold. */
const BLOCK_BYTES_MAX = 128 * 1024 * 1024;
const METADATA_SCHEMA = { type: 'map', values: 'bytes' } as const;
const METADATA = avro.Type.forSchema(METADATA_SCHEMA);
const METADATA_TYPE = typeOf(JSON.stringify(METADATA_SCHEMA));
const LONG = avro.Type.forSchema('long');
const BYTES = avro.Type.forSchema('bytes');

/** How a file's records were written, and how to read them as ours. */
interface Written {
  readonly type: AvroType;
  readonly resolver: avro.Resolver;
}

/** Writes records of one schema, and reads those of any file that has at least its fields. */
export class AvroFormat<T> {
  private readonly type: avro.Type;
  private readonly written = new LRUCache<string, Written>({ max: 4 });

  constructor(private readonly schema: object) {
    this.type = avro.Type.forSchema(schema as avro.Schema);
  }

  encode(records: readonly T[], metadata: Readonly<Record<string, string>>): Buffer {
    // The schema as it was given, since avsc would leave out the field ids.
    const texts = { ...metadata, 'avro.schema': JSON.stringify(this.schema), 'avro.codec': 'deflate' };
    const header = Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text)]));
    const sync = randomBytes(SYNC_BYTES);
    const parts = [MAGIC, METADATA.toBuffer(header), sync];
    for (let start = 0; start < records.length; start += RECORDS_PER_BLOCK) {
      const block = records.slice(start, start + RECORDS_PER_BLOCK).map((each) => this.type.toBuffer(each));
      parts.push(LONG.toBuffer(block.length), BYTES.toBuffer(deflateRawSync(Buffer.concat(block))), sync);
    }
    return Buffer.concat(parts);
  }

  /** Throws, with any kind of error, if the file is not sound. */
  decode(bytes: Buffer): T[] {
    const file = new Cursor(bytes);
    if (!file.take(MAGIC.length).equals(MAGIC)) throw new Error('it is not an Avro file');
    checkBounds(METADATA_TYPE, 1, bytes.subarray(MAGIC.length));
    const header = file.read(METADATA) as Record<string, Buffer | undefined>;
    const { type, resolver } = this.writtenWith(String(header['avro.schema']));
    const sync = file.take(SYNC_BYTES);
    const records: T[] = [];
    while (!file.isAtEnd) {
      const count = file.read(LONG) as number;
      const plain = inflateRawSync(file.read(BYTES) as Buffer, { maxOutputLength: BLOCK_BYTES_MAX });
      checkBounds(type, count, plain);
      const block = new Cursor(plain);
      for (let index = 0; index < count; index++) records.push(block.read(this.type, resolver) as T);
      if (!block.isAtEnd || !file.take(SYNC_BYTES).equals(sync)) throw new Error('a block is out of step');
    }
    return records;
  }

  private writtenWith(schemaText: string): Written {
    const written = this.written.get(schemaText) ?? {
      type: typeOf(schemaText),
      resolver: this.type.createResolver(avro.Type.forSchema(JSON.parse(schemaText) as avro.Schema)),
    };
    this.written.set(schemaText, written);
    return written;
  }
}

function typeOf(schemaText: string): AvroType {
  return parseAvro({ type: 'AVRO', definition: Buffer.from(schemaText), properties: {} });
}

class Cursor {
  private offset = 0;

  constructor(private readonly bytes: Buffer) {}

  get isAtEnd(): boolean {
    return this.offset >= this.bytes.length;
  }

  take(byteCount: number): Buffer {
    return this.bytes.subarray(this.offset, (this.offset += byteCount));
  }

  read(type: avro.Type, resolver?: avro.Resolver): unknown {
    const decoded = type.decode(this.bytes, this.offset, resolver);
    if (decoded.offset < 0) throw new Error('it is cut short');
    this.offset = decoded.offset;
    return decoded.value;
  }
}
