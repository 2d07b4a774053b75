import type { SchemaInfo } from '@geminga/protocol';
import { parseAvro, type AvroRecord, type AvroType, type AvroUnion } from '@geminga/protocol/avro';
import type { Cell } from '../../schema.ts';
import { alternativesOf, oneOf } from '../avro/meaning.ts';
import type { Budget } from '../budget.ts';
import type { Codec, Member } from '../shape.ts';
import { suitability } from './branches.ts';
import { isObject, Payload, wrongType } from './payload.ts';
import { scalarConverter, textOf, type Converter } from './scalars.ts';

/** JSON text, described by an Avro definition. */
export function jsonCodec(info: SchemaInfo, budget: Budget): Codec {
  const type = parseAvro(info);
  const payload = new Payload(budget);
  const converter = new Compiler(payload, budget).converterOf(type);
  const { shape } = converter;
  const isRecord = type.kind === 'record' && shape.kind === 'struct';
  const convert = isRecord ? converter.convert : (json: unknown) => cellOf(converter, json);
  return { shape, isRecord, read: (bytes) => payload.read(bytes, convert) };
}

function cellOf({ convert }: Converter, json: unknown): Cell {
  return json === null ? null : convert(json);
}

class Compiler {
  /** A named type is compiled once, however often it is used. */
  private readonly converters = new Map<AvroType, Converter>();

  constructor(
    private readonly payload: Payload,
    private readonly budget: Budget,
  ) {}

  converterOf(type: AvroType): Converter {
    const converter =
      this.converters.get(type) ?? scalarConverter(type, this.payload, this.budget) ?? this.container(type);
    this.converters.set(type, converter);
    return converter;
  }

  private container(type: AvroType): Converter {
    if (type.kind === 'record') return this.record(type);
    if (type.kind === 'union') return this.union(type);
    const { element } = type as Extract<AvroType, { element: AvroType }>;
    const values = type.kind === 'map' ? element : valuesOfJavaMap(element);
    return values ? this.map(this.converterOf(values)) : this.list(this.converterOf(element));
  }

  private record(type: AvroRecord): Converter {
    const { budget } = this;
    const members: (Member & Converter)[] = [];
    const converter: Converter = {
      shape: { kind: 'struct', members },
      convert(json) {
        if (!isObject(json)) throw wrongType(`the record ${type.name}`, json);
        budget.enter(members.length);
        const cells = members.map((member) =>
          Object.hasOwn(json, member.name) ? cellOf(member, json[member.name]) : null,
        );
        budget.leave();
        return cells;
      },
    };
    // Its fields may refer to it.
    this.converters.set(type, converter);
    for (const { name, aliases, type: fieldType } of type.fields.values()) {
      members.push({ name, aliases, ...this.converterOf(fieldType) });
    }
    return converter;
  }

  private union(union: AvroUnion): Converter {
    const { budget } = this;
    const members = alternativesOf(union).map((branch) => ({ ...branch, ...this.converterOf(branch.type) }));
    if (members.length <= 1) return this.converterOf(members[0]?.type ?? { kind: 'null', attributes: {} });
    const fieldCount = members.reduce((sum, { type }) => sum + ('fields' in type ? type.fields.size : 0), 0);
    return {
      shape: { kind: 'struct', members },
      convert(json) {
        if (isObject(json)) budget.spend(fieldCount >> 3);
        const scores = members.map(({ type }) => suitability(type, json));
        const best = scores.reduce((max, score) => Math.max(max, score));
        const index = scores.indexOf(best);
        const member = members[index];
        if (!member || best === 0) throw wrongType('any branch of a union', json);
        return oneOf(members.length, index, member.convert(json), budget);
      },
    };
  }

  private list(element: Converter): Converter {
    return {
      shape: { kind: 'list', element: element.shape },
      convert: (json) => {
        if (!Array.isArray(json)) throw wrongType('an array', json);
        this.budget.enter(json.length);
        const cells = json.map((item) => cellOf(element, item));
        this.budget.leave();
        return cells;
      },
    };
  }

  private map(element: Converter): Converter {
    return {
      shape: { kind: 'map', element: element.shape },
      convert: (json) => {
        if (!isObject(json)) throw wrongType('a map', json);
        const keys = Object.keys(json);
        this.budget.enter(keys.length);
        const entries = keys.map((key) => [textOf(key), cellOf(element, json[key])]);
        this.budget.leave();
        return entries;
      },
    };
  }
}

/** Java describes a map whose keys are not strings as an array of pairs, and writes it as an object. */
function valuesOfJavaMap(element: AvroType): AvroType | undefined {
  const isPair = element.kind === 'record' && element.fullName.startsWith('org.apache.avro.reflect.Pair');
  return isPair ? element.fields.get('value')?.type : undefined;
}
