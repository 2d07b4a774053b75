import type { SchemaType } from '@geminga/protocol';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { describeWith } from '../../../../e2e/support/tools.ts';
import { bound, hex, infoOf, rowOf } from './support.ts';

describeWith('python', 'what Python writes', (python) => {
  let samples: any;
  beforeAll(() => {
    const script = fileURLToPath(new URL('write_samples.py', import.meta.url));
    samples = JSON.parse(execFileSync(python, [script], { encoding: 'utf8' }));
  });

  const order = {
    id: 2n ** 63n - 1n,
    note: null,
    blob: Buffer.from('abcd'),
    lines: [{ sku: '名' }],
    prices: [['a', 0.1]],
  };

  test.each<[string, SchemaType, object]>([
    ['avro', 'AVRO', { ...order, colour: 'green' }],
    ['json', 'JSON', { ...order, colour: '5' }],
    ['logical', 'AVRO', { price: -1234567890123456789012n, day: -719_162, at: 1_706_933_106_789_123 }],
    [
      'proto3',
      'PROTOBUF_NATIVE',
      { a: 0, b: null, c: [['18446744073709551615', 0.5]], d: 253_402_300_799_999_999n },
    ],
    ['edition', 'PROTOBUF_NATIVE', { a: null, b: 0, c: { x: -1 } }],
  ])('%s', (name, type, row) => {
    const { definition, payload } = samples[name];
    expect(rowOf(bound(infoOf(type, definition)), hex(payload))).toEqual(row);
  });
});
