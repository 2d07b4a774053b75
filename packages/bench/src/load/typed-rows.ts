import { randomUUID } from 'node:crypto';
import { avro, json, type Schema } from '@geminga/client/schema';
import { encodeSchemaVersion } from '@geminga/protocol';
import { FrameRing } from './frame-ring.ts';
import { HANDLE_ID, messageOf, sendFrameOf } from './pulsar-frames.ts';

export const ORDER_BYTES = 200;
export const WIDE_TEXT_LENGTH = 12;
/** Several row groups' worth, so that no dictionary and no compressor meets a row twice. */
const RING_BYTES = 16 * 1024 * 1024;

/** Rows of a schema, ready to be sent to a topic whose first version that is. */
export interface TypedRows {
  readonly type: 'AVRO' | 'JSON';
  readonly definition: object;
  /** A column in which every row has a value. */
  readonly filledColumn: string;
  /** The mean size of a payload. */
  readonly rowBytes: number;
  readonly ring: FrameRing;
}

const STATUSES = ['placed', 'paid', 'packed', 'shipped', 'delivered', 'returned'];

const ORDER = recordOf('Order', {
  order_id: 'string',
  customer_id: 'long',
  email: 'string',
  placed_at: { type: 'long', logicalType: 'timestamp-millis' },
  status: { type: 'enum', name: 'Status', symbols: STATUSES },
  sku: 'string',
  quantity: 'int',
  price: 'double',
  is_gift: 'boolean',
  coupon: ['null', 'string'],
  address: recordOf('Address', { city: 'string', postcode: 'int' }),
  note: 'string',
});

/** Orders whose Avro encoding has `ORDER_BYTES`. The ring needs to hold no more than `rowCount`. */
export function orderRows(type: TypedRows['type'], batchSize: number, rowCount: number): TypedRows {
  const binary = avro(ORDER);
  const words = Array.from({ length: 2000 }, () => lettersOf(3 + below(7)));
  const word = (among = words.length): string => words[below(among)] as string;
  const startMs = Date.now();
  const orderAt = (index: number): object => {
    const order = {
      order_id: randomUUID(),
      customer_id: below(10_000_000),
      email: `${word()}.${word()}@${word(20)}.example`,
      placed_at: startMs + 10 * index + below(1000),
      status: STATUSES[below(STATUSES.length)],
      sku: `SKU-${100_000 + below(5000)}`,
      quantity: 1 + below(9),
      price: below(100_000) / 100,
      is_gift: below(10) === 0,
      coupon: below(5) === 0 ? word(50) : null,
      address: { city: word(300), postcode: 10_000 + below(90_000) },
      note: '',
    };
    // The length of a note of 64 bytes or more takes a second byte.
    const noteBytes = ORDER_BYTES - encoded(binary, order).length - 1;
    while (order.note.length < noteBytes) order.note += `${word()} `;
    return { ...order, note: order.note.slice(0, noteBytes) };
  };
  const schema = type === 'AVRO' ? binary : json(ORDER);
  const ringRowCount = Math.min(rowCount, RING_BYTES / ORDER_BYTES);
  return {
    type,
    definition: ORDER,
    filledColumn: 'quantity',
    ...ringOf(batchSize, ringRowCount, (index) => encoded(schema, orderAt(index))),
  };
}

/** Columns `c0`, `c1` and so on, which are longs, doubles, ints and strings in turn. All values are random. */
export function wideRows(columnCount: number, batchSize: number, rowCount: number): TypedRows {
  const kinds = [
    { type: 'long', next: () => below(2 ** 40) },
    { type: 'double', next: () => Math.random() },
    { type: 'int', next: () => below(1000) },
    { type: 'string', next: () => lettersOf(WIDE_TEXT_LENGTH) },
  ];
  const columns = Array.from({ length: columnCount }, (_, index) => ({
    name: `c${index}`,
    ...(kinds[index % kinds.length] as (typeof kinds)[number]),
  }));
  const definition = recordOf('Wide', Object.fromEntries(columns.map(({ name, type }) => [name, type])));
  const schema = avro(definition);
  const nextRow = (): Buffer =>
    encoded(schema, Object.fromEntries(columns.map(({ name, next }) => [name, next()])));
  const ringRowCount = Math.min(rowCount, RING_BYTES / nextRow().length);
  return { type: 'AVRO', definition, filledColumn: 'c0', ...ringOf(batchSize, ringRowCount, nextRow) };
}

function ringOf(
  batchSize: number,
  rowCount: number,
  payloadAt: (index: number) => Buffer,
): Pick<TypedRows, 'ring' | 'rowBytes'> {
  const schemaVersion = encodeSchemaVersion(0);
  const frameCount = Math.ceil(rowCount / batchSize);
  let byteCount = 0;
  const frameAt = (frame: number): Buffer =>
    sendFrameOf(HANDLE_ID, batchSize, (inBatch) => {
      const index = frame * batchSize + inBatch;
      const value = payloadAt(index);
      byteCount += value.length;
      return { ...messageOf(index, value), schemaVersion };
    });
  const ring = new FrameRing({ messageBytes: ORDER_BYTES, batchSize }, frameAt, frameCount);
  return { ring, rowBytes: byteCount / (frameCount * batchSize) };
}

function recordOf(name: string, fields: Record<string, unknown>): object {
  return { type: 'record', name, fields: Object.entries(fields).map(([name, type]) => ({ name, type })) };
}

function encoded(schema: Schema<unknown>, row: object): Buffer {
  return Buffer.from(schema.encode(row).value ?? []);
}

function lettersOf(count: number): string {
  return String.fromCharCode(...Array.from({ length: count }, () => 0x61 + below(26)));
}

function below(limit: number): number {
  return Math.floor(Math.random() * limit);
}
