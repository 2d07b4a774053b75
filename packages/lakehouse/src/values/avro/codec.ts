import type { SchemaInfo } from '@geminga/protocol';
import { parseAvro, type AvroRecord, type AvroType, type AvroUnion } from '@geminga/protocol/avro';
import type { Cell, ScalarKind } from '../../schema.ts';
import type { Budget } from '../budget.ts';
import { ByteReader } from '../byte-reader.ts';
import { misfit } from '../misfit.ts';
import { checkInt, integerOfBytes } from '../numbers.ts';
import type { Codec, Member, Shape } from '../shape.ts';
import { checkDate, timeOfDay, timestamp } from '../times.ts';
import { alternativesOf, decimalCells, logicalTypeOf, oneOf } from './meaning.ts';

interface Decoder {
  readonly shape: Shape;
  readonly read: () => Cell;
}

export function avroCodec(info: SchemaInfo, budget: Budget): Codec {
  const type = parseAvro(info);
  const input = new ByteReader();
  const { shape, read } = new Compiler(input, budget).decoderOf(type);
  return { shape, isRecord: type.kind === 'record', read: (bytes) => input.whole(bytes, read) };
}

const BOOLEANS = [false, true];

const scalar = (kind: ScalarKind, read: () => Cell): Decoder => ({ shape: { kind }, read });

class Compiler {
  /** A named type is compiled once, however often it is used. */
  private readonly decoders = new Map<AvroType, Decoder>();

  constructor(
    private readonly input: ByteReader,
    private readonly budget: Budget,
  ) {}

  decoderOf(type: AvroType): Decoder {
    const decoder = this.decoders.get(type) ?? this.logical(type) ?? this.plain(type);
    this.decoders.set(type, decoder);
    return decoder;
  }

  private logical(type: AvroType): Decoder | undefined {
    const { input } = this;
    const logical = logicalTypeOf(type);
    switch (logical?.kind) {
      case undefined:
        return undefined;
      case 'date':
        return scalar('date', () => checkDate(input.zigzag().number()));
      case 'time':
        return scalar('time', () => timeOfDay(input.zigzag().int64(), logical.unit));
      case 'timestamp':
      case 'local_timestamp':
        return scalar(logical.kind, () => timestamp(input.zigzag().int64(), logical.unit));
      case 'uuid':
        return scalar('string', () => uuidText(input.view(16)));
      case 'decimal': {
        const { shape, cellOf } = decimalCells(logical, this.budget);
        const { read } = this.plain(type);
        return { shape, read: () => cellOf(integerOfBytes(read() as Buffer)) };
      }
    }
  }

  private plain(type: AvroType): Decoder {
    const { input, budget } = this;
    switch (type.kind) {
      case 'null':
        return scalar('string', () => null);
      case 'boolean':
        return scalar('boolean', () => pick(BOOLEANS, input.byte()));
      case 'int':
        return scalar('int', () => checkInt(input.zigzag().number()));
      case 'long':
        return scalar('long', () => input.zigzag().int64());
      case 'float':
        return scalar('float', () => input.float());
      case 'double':
        return scalar('double', () => input.double());
      case 'string':
        return scalar('string', () => input.text(input.zigzag().number()));
      case 'bytes':
        return scalar('binary', () => input.view(input.zigzag().number()));
      case 'fixed':
        return scalar('binary', () => input.view(type.size));
      case 'enum': {
        const symbols = [...type.symbols];
        return scalar('string', () => budget.spendOn(pick(symbols, input.zigzag().number())));
      }
      case 'array':
        return this.list(this.decoderOf(type.element));
      case 'map':
        return this.map(this.decoderOf(type.element));
      case 'union':
        return this.union(type);
      case 'record':
        return this.record(type);
    }
  }

  private record(type: AvroRecord): Decoder {
    const { budget } = this;
    const members: Member[] = [];
    const reads: (() => Cell)[] = [];
    const decoder: Decoder = {
      shape: { kind: 'struct', members },
      read() {
        budget.enter(reads.length);
        const cells = new Array<Cell>(reads.length);
        for (let at = 0; at < reads.length; at++) cells[at] = (reads[at] as () => Cell)();
        budget.leave();
        return cells;
      },
    };
    // Its fields may refer to it.
    this.decoders.set(type, decoder);
    for (const { name, aliases, type: fieldType } of type.fields.values()) {
      const { shape, read } = this.decoderOf(fieldType);
      members.push({ name, aliases, shape });
      reads.push(read);
    }
    return decoder;
  }

  private union(union: AvroUnion): Decoder {
    const { input, budget } = this;
    const members = alternativesOf(union).map(({ name, type }) => ({ name, ...this.decoderOf(type) }));
    const reads = members.map(({ read }, index) =>
      members.length === 1 ? read : () => oneOf(members.length, index, read(), budget),
    );
    const nullAt = union.branches.findIndex(({ kind }) => kind === 'null');
    if (nullAt >= 0) reads.splice(nullAt, 0, () => null);
    return {
      shape: members.length > 1 ? { kind: 'struct', members } : (members[0]?.shape ?? { kind: 'string' }),
      read: () => pick(reads, input.zigzag().number())(),
    };
  }

  private list({ shape, read }: Decoder): Decoder {
    return {
      shape: { kind: 'list', element: shape },
      read: () => {
        const cells: Cell[] = [];
        this.budget.enter(0);
        for (let left = this.nextBlock(); left > 0; left = left - 1 || this.nextBlock()) cells.push(read());
        this.budget.leave();
        return cells;
      },
    };
  }

  private map({ shape, read }: Decoder): Decoder {
    const { input } = this;
    return {
      shape: { kind: 'map', element: shape },
      read: () => {
        // Engines refuse a map that has a key twice.
        const entries = new Map<string, Cell>();
        this.budget.enter(0);
        for (let left = this.nextBlock(); left > 0; left = left - 1 || this.nextBlock()) {
          entries.set(input.text(input.zigzag().number()), read());
        }
        this.budget.leave();
        return [...entries];
      },
    };
  }

  /** How many items the next block has. An empty one is the last. */
  private nextBlock(): number {
    const count = this.input.zigzag().number();
    // A negative count is followed by the block's size in bytes.
    if (count < 0) this.input.varint();
    this.budget.spend(Math.abs(count));
    return Math.abs(count);
  }
}

function pick<T>(choices: readonly T[], index: number): T {
  const choice = choices[index];
  if (choice === undefined) throw misfit(`it picks number ${index} of ${choices.length} choices`);
  return choice;
}

function uuidText(bytes: Buffer): string {
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
