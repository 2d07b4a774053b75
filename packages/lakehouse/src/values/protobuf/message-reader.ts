import { quote } from '@geminga/protocol';
import type { Cell } from '../../schema.ts';
import type { Budget } from '../budget.ts';
import type { ByteReader, Long } from '../byte-reader.ts';
import { misfit } from '../misfit.ts';
import { timestampOfSeconds } from '../times.ts';
import type { ProtoField, ProtoMessage } from './model.ts';
import { WIRE, type ScalarDecoder } from './scalars.ts';

/**
 * A message that is still being read. One that comes twice is merged, so nested ones stay open until the end.
 * It has a cell for each field, and then for each `oneof` the index of the field that is set.
 */
type Open = Cell[];

interface Slot {
  readonly field: ProtoField;
  readonly index: number;
  readonly oneofIndex: number | undefined;
  readonly decoder: ScalarDecoder | MessageReader;
}

const NO_GROUP = -1;
const NO_CELLS: Cell = [];

/** Reads the messages of one type. Its fields are added afterwards, since they may be of this type. */
export class MessageReader {
  private readonly slots = new Map<number, Slot>();
  private readonly nested: Slot[] = [];
  private readonly oneofIndexes = new Map<number, number>();
  private readonly blank: Open;
  private blankCost: number;

  constructor(
    private readonly message: ProtoMessage,
    private readonly input: ByteReader,
    private readonly budget: Budget,
  ) {
    this.blank = message.fields.map(({ label }) => (label === 'repeated' ? NO_CELLS : null));
    this.blankCost = this.blank.length;
  }

  /** In the order of the message's fields. */
  add(field: ProtoField, decoder: Slot['decoder']): void {
    const { oneof, label } = field;
    const index = this.slots.size;
    if (oneof !== undefined && !this.oneofIndexes.has(oneof)) {
      this.oneofIndexes.set(oneof, this.blank.push(null) - 1);
    }
    const oneofIndex = oneof === undefined ? undefined : this.oneofIndexes.get(oneof);
    const slot = { field, index, oneofIndex, decoder };
    this.slots.set(field.number, slot);
    if (decoder instanceof MessageReader) this.nested.push(slot);
    else if (label === 'implicit' || this.message.role === 'entry') {
      this.blank[index] = decoder.zero;
      if (typeof decoder.zero === 'string') this.blankCost += decoder.zero.length >> 3;
    }
  }

  /** Reads up to the input's end. */
  readAll(): Cell {
    return this.close(this.merge(this.open(), NO_GROUP));
  }

  private open(): Open {
    this.budget.spend(this.blankCost);
    return this.blank.slice();
  }

  private merge(cells: Open, groupNumber: number): Open {
    const { input } = this;
    this.budget.enter(0);
    while (input.position < input.end || groupNumber !== NO_GROUP) {
      const tag = this.readTag();
      if (tag >>> 3 === groupNumber && (tag & 7) === WIRE.groupEnd) break;
      const slot = this.slots.get(tag >>> 3);
      if (slot) this.readField(cells, slot, tag & 7);
      else this.skip(tag);
    }
    this.budget.leave();
    return cells;
  }

  private readField(cells: Open, slot: Slot, wireType: number): void {
    const { field, index, oneofIndex, decoder } = slot;
    if (field.label === 'repeated') {
      if (cells[index] === NO_CELLS) cells[index] = [];
      this.readItems(cells[index] as Cell[], slot, wireType);
      return;
    }
    if (oneofIndex !== undefined) {
      const previous = cells[oneofIndex] as number | null;
      if (previous !== null && previous !== index) cells[previous] = null;
      cells[oneofIndex] = index;
    }
    if (decoder instanceof MessageReader) {
      cells[index] = decoder.mergeNested((cells[index] as Open | null) ?? decoder.open(), field, wireType);
    } else if (wireType === decoder.wireType) cells[index] = decoder.read(this.input);
    else throw wrongWireType(field, wireType);
  }

  private readItems(items: Cell[], { field, decoder }: Slot, wireType: number): void {
    const { input, budget } = this;
    budget.spend(1);
    if (decoder instanceof MessageReader) {
      items.push(decoder.close(decoder.mergeNested(decoder.open(), field, wireType)));
    } else if (wireType === decoder.wireType) items.push(decoder.read(input));
    else if (wireType === WIRE.sized) {
      const outerEnd = this.narrow();
      while (input.position < input.end) {
        budget.spend(1);
        items.push(decoder.read(input));
      }
      input.end = outerEnd;
    } else throw wrongWireType(field, wireType);
  }

  private mergeNested(cells: Open, field: ProtoField, wireType: number): Open {
    if (wireType === WIRE.groupStart) return this.merge(cells, field.number);
    if (wireType !== WIRE.sized) throw wrongWireType(field, wireType);
    const outerEnd = this.narrow();
    this.merge(cells, NO_GROUP);
    this.input.end = outerEnd;
    return cells;
  }

  private close(cells: Open): Cell {
    const { role, fields } = this.message;
    for (const { field, index, decoder } of this.nested) {
      const reader = decoder as MessageReader;
      const cell = cells[index] as Open | null;
      if (field.label !== 'repeated') {
        if (cell || role === 'entry') cells[index] = reader.close(cell ?? reader.open());
      } else if (reader.message.role === 'entry') {
        // Of two entries with one key, the last counts.
        cells[index] = [...new Map(cell as [string, Cell][])];
      }
    }
    if (role === 'wrapper') return cells[0] ?? null;
    if (role === 'timestamp') return timestampOfSeconds(cells[0] as Long, cells[1] as number);
    if (role === 'entry') cells[0] = (cells[0] as Long | boolean | string).toString();
    if (cells.length > fields.length) cells.length = fields.length;
    return cells;
  }

  /** Reads a size and ends the input after that many bytes. Returns the end to go back to. */
  private narrow(): number {
    const { input } = this;
    const outerEnd = input.end;
    const start = input.pass(input.varint().number());
    input.end = input.position;
    input.position = start;
    return outerEnd;
  }

  private readTag(): number {
    const tag = this.input.varint().number();
    if (tag < 8 || tag >= 2 ** 32) throw misfit('a field has a number that none may have');
    return tag;
  }

  private skip(tag: number): void {
    const { input, budget } = this;
    const wireType = tag & 7;
    if (wireType === WIRE.varint) input.varint();
    else if (wireType === WIRE.fixed64) input.pass(8);
    else if (wireType === WIRE.fixed32) input.pass(4);
    else if (wireType === WIRE.sized) input.pass(input.varint().number());
    else if (wireType === WIRE.groupStart) {
      budget.enter(0);
      const endTag = tag - WIRE.groupStart + WIRE.groupEnd;
      for (let inner = this.readTag(); inner !== endTag; inner = this.readTag()) this.skip(inner);
      budget.leave();
    } else throw misfit(`a field starts with wire type ${wireType}`);
  }
}

function wrongWireType({ name }: ProtoField, wireType: number): Error {
  return misfit(`the field ${quote(name)} has wire type ${wireType}`);
}
