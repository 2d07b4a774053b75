/* Avro container files, whole and in memory. avsc's own are streams, which take a file that is cut short for a whole. */
import { randomBytes } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import avro from 'avsc';
import { LRUCache } from 'lru-cache';

const MAGIC = Buffer.from('Obj\x01', 'latin1');
const SYNC_BYTES = 16;
const RECORDS_PER_BLOCK = 256;
const METADATA = avro.Type.forSchema({ type: 'map', values: 'bytes' });
const LONG = avro.Type.forSchema('long');
const BYTES = avro.Type.forSchema('bytes');

/** Writes records of one schema, and reads those of any file that has at least its fields. */
export class AvroFormat<T> {
  private readonly type: avro.Type;
  private readonly resolvers = new LRUCache<string, avro.Resolver>({ max: 4 });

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

  /** Throws a plain `Error` if the file is not sound. */
  decode(bytes: Buffer): T[] {
    const file = new Cursor(bytes);
    if (!file.take(MAGIC.length).equals(MAGIC)) throw new Error('it is not an Avro file');
    const header = file.read(METADATA) as Record<string, Buffer | undefined>;
    const resolver = this.resolverFor(String(header['avro.schema']));
    const sync = file.take(SYNC_BYTES);
    const records: T[] = [];
    while (!file.isAtEnd) {
      const count = file.read(LONG) as number;
      const block = new Cursor(inflateRawSync(file.read(BYTES) as Buffer));
      for (let index = 0; index < count; index++) records.push(block.read(this.type, resolver) as T);
      if (!block.isAtEnd || !file.take(SYNC_BYTES).equals(sync)) throw new Error('a block is out of step');
    }
    return records;
  }

  private resolverFor(schemaText: string): avro.Resolver {
    const resolver =
      this.resolvers.get(schemaText) ??
      this.type.createResolver(avro.Type.forSchema(JSON.parse(schemaText) as avro.Schema));
    this.resolvers.set(schemaText, resolver);
    return resolver;
  }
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
