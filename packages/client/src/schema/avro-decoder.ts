import { GemingaError } from '@geminga/protocol';
import {
  defaultOf,
  isPromotion,
  Resolution,
  scalesDiffer,
  type AvroEnum,
  type AvroField,
  type AvroRecord,
  type AvroType,
  type AvroUnion,
} from '@geminga/protocol/avro';
import { AvroInput } from './avro-bytes.ts';
import { malformed, unreadable } from './codec.ts';

const DEPTH_MAX = 1000;
/** Nulls and empty records take no bytes, so a few bytes can claim to hold any number of them. */
const VALUES_PER_BYTE_MAX = 64;
const VALUES_MIN = 100_000;
/** Beyond the two that each byte can make, as a union and its branch. */
const FREE_VALUES_MAX = 8_000_000;

/** How one record is read as another. */
interface Plan {
  /** In the order written, each with the reader's field that takes it. */
  readonly written: readonly { readonly type: AvroType; readonly target: AvroField | undefined }[];
  readonly missing: readonly AvroField[];
}

/** Reads values of one type in the shape of another. As in Avro, a misfit is an error only in a value that has it. */
export class AvroDecoder {
  private readonly resolution = new Resolution();
  private readonly plans = new PairCache<AvroRecord, AvroRecord, Plan>(planOf);
  private readonly branches = new PairCache<AvroUnion, AvroType, AvroType>((reader, writer) =>
    this.pickBranch(reader, writer),
  );
  private readonly symbols = new Map<AvroEnum, string[]>();
  private input = new AvroInput(Buffer.alloc(0));
  private valuesLeft = 0;
  private isCapped = false;
  private fault: string | undefined;

  constructor(
    private readonly reader: AvroType,
    private readonly writer: AvroType,
    /** In one message, whatever its size. */
    private readonly valuesMax = Infinity,
  ) {}

  decode(bytes: Buffer): unknown {
    this.input = new AvroInput(bytes);
    const plausible =
      VALUES_MIN + Math.min(VALUES_PER_BYTE_MAX * bytes.length, FREE_VALUES_MAX + 2 * bytes.length);
    this.valuesLeft = Math.min(plausible, this.valuesMax);
    this.isCapped = this.valuesMax < plausible;
    const value = this.read(this.reader, this.writer, 0);
    if (this.input.bytesLeft > 0) throw malformed(`${this.input.bytesLeft} bytes follow its value`);
    return value;
  }

  private read(reader: AvroType, writer: AvroType, depth: number): unknown {
    this.spend(1);
    if (depth > DEPTH_MAX) throw malformed(`it is nested more than ${DEPTH_MAX} deep`);
    if (writer.kind === 'union') return this.read(reader, this.readChoice(writer.branches), depth);
    if (reader.kind === 'union') return this.read(this.branches.get(reader, writer), writer, depth);
    if (reader.kind === 'record' && writer.kind === 'record')
      return this.readRecord(reader, writer, depth + 1);
    if (reader.kind === 'enum' && writer.kind === 'enum') return this.readSymbol(reader, writer);
    if (reader.kind !== writer.kind && !isPromotion(reader, writer)) throw this.misfit();
    if ('element' in reader && 'element' in writer) {
      return this.readItems(writer.kind, () => this.read(reader.element, writer.element, depth + 1));
    }
    if (reader.kind === 'fixed' && writer.kind === 'fixed' && reader.size !== writer.size)
      throw this.misfit();
    if (scalesDiffer(reader, writer)) throw this.misfit();
    return this.readScalar(reader, writer);
  }

  private readScalar(reader: AvroType, writer: AvroType): unknown {
    const { input } = this;
    switch (writer.kind) {
      case 'boolean':
        return input.byte() !== 0;
      case 'int':
      case 'long':
        return reader.kind === 'long' ? input.long() : Number(input.long());
      case 'float':
      case 'double':
        return input[writer.kind]();
      case 'string':
      case 'bytes':
        return reader.kind === 'string' ? input.string() : input.fixed(Number(input.long()));
      case 'fixed':
        return input.fixed(writer.size);
      default:
        return null;
    }
  }

  private readRecord(reader: AvroRecord, writer: AvroRecord, depth: number): object {
    const { written, missing } = this.plans.get(reader, writer);
    const record = {};
    for (const { type, target } of written) {
      const value = this.read(target?.type ?? type, type, depth);
      if (target) setMember(record, target.name, value);
    }
    for (const field of missing) {
      const value = defaultOf(field, (steps) => this.spend(steps));
      if (value === undefined) throw this.misfit();
      setMember(record, field.name, value);
    }
    return record;
  }

  private readSymbol(reader: AvroEnum, writer: AvroEnum): string {
    let symbols = this.symbols.get(writer);
    if (!symbols) this.symbols.set(writer, (symbols = [...writer.symbols]));
    const written = this.readChoice(symbols);
    const symbol = reader.symbols.has(written) ? written : reader.fallback;
    if (symbol === undefined) throw this.misfit();
    return symbol;
  }

  private readItems(kind: 'array' | 'map', readItem: () => unknown): object {
    const items: unknown[] = [];
    const members = {};
    for (let count = Number(this.input.long()); count !== 0; count = Number(this.input.long())) {
      // A negative count is followed by the size of its block.
      if (count < 0) this.input.long();
      for (let left = Math.abs(count); left > 0; left--) {
        if (kind === 'array') items.push(readItem());
        else setMember(members, this.input.string(), readItem());
      }
    }
    return kind === 'array' ? items : members;
  }

  private readChoice<T>(choices: readonly T[]): T {
    const index = Number(this.input.long());
    const choice = choices[index];
    if (choice === undefined) throw malformed(`it picks number ${index} of ${choices.length} choices`);
    return choice;
  }

  private pickBranch({ branches }: AvroUnion, writer: AvroType): AvroType {
    const alike = branches.filter(({ kind }) => kind === writer.kind);
    const branch =
      alike.find((type) => 'name' in type && 'name' in writer && type.fullName === writer.fullName) ??
      alike.find((type) => 'name' in type && 'name' in writer && type.name === writer.name) ??
      alike.find((type) => this.resolution.faultIn(type, writer) === undefined) ??
      alike[0] ??
      branches.find((type) => isPromotion(type, writer));
    if (!branch) throw this.misfit();
    return branch;
  }

  private spend(values: number): void {
    this.valuesLeft -= values;
    if (this.valuesLeft >= 0) return;
    if (this.isCapped) throw new GemingaError('MessageTooLarge', `it has more than ${this.valuesMax} values`);
    throw malformed('it claims far more values than it has bytes');
  }

  private misfit(): Error {
    this.fault ??= new Resolution().faultIn(this.reader, this.writer);
    return unreadable(this.fault ?? 'a value fits no branch of a union');
  }
}

function planOf(reader: AvroRecord, writer: AvroRecord): Plan {
  const targets = new Map<string, AvroField>();
  const missing: AvroField[] = [];
  for (const field of reader.fields.values()) {
    const source = writer.fields.has(field.name)
      ? field.name
      : [...field.aliases].find((alias) => writer.fields.has(alias) && !reader.fields.has(alias));
    if (source === undefined || targets.has(source)) missing.push(field);
    else targets.set(source, field);
  }
  const written = [...writer.fields.values()].map(({ name, type }) => ({ type, target: targets.get(name) }));
  return { written, missing };
}

function setMember(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

class PairCache<First, Second, Value> {
  private readonly values = new Map<First, Map<Second, Value>>();

  constructor(private readonly make: (first: First, second: Second) => Value) {}

  get(first: First, second: Second): Value {
    let row = this.values.get(first);
    if (!row) this.values.set(first, (row = new Map<Second, Value>()));
    let value = row.get(second);
    if (value === undefined) row.set(second, (value = this.make(first, second)));
    return value;
  }
}
