import type { AvroType } from '@geminga/protocol/avro';
import { ByteReader } from '../../values/byte-reader.ts';

const DEPTH_MAX = 32;
/** Nulls and empty records take no bytes. */
const VALUES_PER_BYTE_MAX = 8;
const WIDTHS = { null: 0, boolean: 1, float: 4, double: 8 } as const;

/**
 * Throws unless that many values lie within the bytes. avsc believes any count, and would read on
 * past the end for years.
 */
export function checkBounds(type: AvroType, count: number, bytes: Buffer): void {
  const reader = new ByteReader();
  const walk = new Walk(reader, bytes.length);
  reader.whole(bytes, () => {
    for (let left = count; left > 0; left--) walk.pass(type);
    reader.position = reader.end;
  });
}

class Walk {
  private valuesLeft: number;

  constructor(
    private readonly reader: ByteReader,
    byteCount: number,
  ) {
    this.valuesLeft = VALUES_PER_BYTE_MAX * byteCount;
  }

  pass(type: AvroType, depth = 0): void {
    if (--this.valuesLeft < 0 || depth > DEPTH_MAX)
      throw new Error('it claims more values than it has room for');
    const { reader } = this;
    switch (type.kind) {
      case 'int':
      case 'long':
      case 'enum':
        return void reader.zigzag();
      case 'string':
      case 'bytes':
        return this.passBytes();
      case 'fixed':
        return void reader.pass(type.size);
      case 'record':
        for (const field of type.fields.values()) this.pass(field.type, depth + 1);
        return;
      case 'union': {
        const branch = type.branches[reader.zigzag().number()];
        if (!branch) throw new Error('it names a branch that its union lacks');
        return this.pass(branch, depth + 1);
      }
      case 'array':
      case 'map':
        for (let count; (count = reader.zigzag().number()) !== 0;) {
          // We write no block with a size, and avsc would jump by it, even backwards.
          if (count < 0) throw new Error('it has a block of a negative count');
          for (; count > 0; count--) {
            if (type.kind === 'map') this.passBytes();
            this.pass(type.element, depth + 1);
          }
        }
        return;
      default:
        reader.pass(WIDTHS[type.kind]);
    }
  }

  private passBytes(): void {
    this.reader.pass(this.reader.zigzag().number());
  }
}
