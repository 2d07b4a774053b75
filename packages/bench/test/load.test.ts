import { admitEntry } from '@geminga/protocol';
import { decodeSend, encodeCommand, FrameReader, FrameWriter } from '@geminga/protocol/pulsar';
import { FrameRing } from '../src/load/frame-ring.ts';
import { NatsReplies } from '../src/load/nats-replies.ts';
import { pulsarRing } from '../src/load/pulsar-frames.ts';
import { PulsarReplies } from '../src/load/pulsar-replies.ts';
import { RawPublisher } from '../src/load/raw-publisher.ts';

/** Feeds the stream in two reads, carrying over what the first left unparsed. */
function feedSplit(replies, stream: Buffer, split: number) {
  const rest = stream.subarray(replies.parse(stream.subarray(0, split)));
  expect(replies.parse(rest)).toBe(rest.length);
}

describe('NATS replies', () => {
  const message = (subject, sid, body) => `MSG ${subject} ${sid} ${body.length}\r\n${body}\r\n`;
  const ack = (sequence) => message('a', 1, `{"stream":"S","seq":${sequence}}`);

  test('are read at every split', () => {
    const acks = Array.from({ length: 11 }, (_, index) => ack(index + 1));
    const spaced = message('a', 1, '{"stream":"S", "seq":12}');
    const stream = Buffer.from(
      ['INFO {}\r\n', message('b', 2, '{\r\n}'), ...acks, 'PING\r\n', spaced].join(''),
    );
    for (let split = 0; split <= stream.length; split++) {
      const sent: string[] = [];
      const replies = new NatsReplies((text) => sent.push(text));
      feedSplit(replies, stream, split);
      expect([replies.confirmedCount, replies.answers, sent]).toEqual([12, ['{\r\n}'], ['PONG\r\n']]);
    }
  });

  test.each([
    ['a gap', ack(1) + ack(3), 'answered message 2'],
    ['a refusal', message('a', 1, '{"error":{"code":429},"stream":"S","seq":0}'), '429'],
    ['a duplicate', message('a', 1, '{"stream":"S","seq":1,"duplicate":true}'), 'duplicate'],
    ['a protocol error', "-ERR 'Slow Consumer'\r\n", 'Slow Consumer'],
  ])('%s is a failure', (_, text, cause) => {
    expect(() => new NatsReplies(() => undefined).parse(Buffer.from(text))).toThrow(cause);
  });
});

describe('Pulsar frames and replies', () => {
  const ring = pulsarRing({ messageBytes: 1024, batchSize: 100 });
  const sends: { sequenceId; entry: Buffer }[] = [];
  const reader = new FrameReader((frame) =>
    sends.push({ ...decodeSend(frame), entry: frame.bytes.subarray(frame.entryStart, frame.end) }),
  );
  for (const slice of ring.slices(0, ring.frameCount + 1)) reader.push(slice);

  const framed = (write: (writer: FrameWriter) => void) => {
    const writer = new FrameWriter();
    write(writer);
    return Buffer.concat(writer.take());
  };
  const receipt = (sequenceId) =>
    framed((writer) => writer.receipt({ producerId: 0, sequenceId, highestSequenceId: 0 }, 1, 2));
  const delivery = (entry, ledgerId, entryId) =>
    framed((writer) =>
      writer.message(0, undefined, { ledgerId, entryId, entry, redeliveryCount: 0, unacked: undefined }),
    );
  const parse = (...frames) => {
    const replies = new PulsarReplies(ring, () => undefined);
    replies.parse(Buffer.concat(frames));
    return replies;
  };

  test('the ring holds whole batches that the broker admits, and wraps', () => {
    expect(sends.map(({ entry }) => admitEntry(entry))).toEqual(Array(ring.frameCount + 1).fill(100));
    expect([sends[1]!.sequenceId, sends.at(-1)!.sequenceId]).toEqual([100, 0]);
  });

  test('replies are read at every split', () => {
    const stream = Buffer.concat([
      encodeCommand('success', { requestId: 0 }),
      receipt(0),
      encodeCommand('ping', {}),
      receipt(200),
      receipt(0),
    ]);
    for (let split = 0; split <= stream.length; split++) {
      const sent: Buffer[] = [];
      const replies = new PulsarReplies({ frameCount: 2, batchSize: 200 }, (frame) => sent.push(frame));
      feedSplit(replies, stream, split);
      expect([replies.answeredCount, replies.confirmedCount, sent]).toEqual([
        1,
        3,
        [encodeCommand('pong', {})],
      ]);
    }
  });

  test('a skipped receipt and a refusal are failures', () => {
    expect(() => parse(receipt(0), receipt(200))).toThrow('receipt 1 has sequence id 200, not 100');
    const refusal = {
      producerId: 0,
      sequenceId: 0,
      error: 'PersistenceError',
      message: 'disk full',
    } as const;
    expect(() => parse(encodeCommand('sendError', refusal))).toThrow('sendError: disk full');
  });

  test('entries must be intact, complete and in order', () => {
    const [first, second, third] = sends.map(({ entry }) => entry);
    expect(parse(delivery(first, 1, 9), delivery(second, 2, 0))).toMatchObject({
      deliveredCount: 2,
      lastDelivered: { ledgerId: 2, entryId: 0 },
    });
    expect(() => parse(delivery(first, 1, 0), delivery(third, 1, 2))).toThrow('entry 1 has sequence id 200');
    expect(() => parse(delivery(first, 1, 5), delivery(second, 1, 5))).toThrow('came after 1:5');
    expect(() => parse(delivery(Buffer.from(first!).fill(0, 500, 600), 1, 0))).toThrow('checksum');
  });
});

test('a raw publisher fills its window and no more, and ends with the last confirmation', async () => {
  const ring = new FrameRing({ messageBytes: 2 ** 21, batchSize: 2 }, (index) => Buffer.from(String(index)));
  const replies = { confirmedCount: 0 };
  const written: string[] = [];
  const unconfirmed: number[] = [];
  const wire = {
    write: (bytes) => written.push(String(bytes)),
    until(step) {
      for (; !step(); replies.confirmedCount++)
        unconfirmed.push(written.join('').length - replies.confirmedCount);
      return Promise.resolve();
    },
    close: () => undefined,
  };
  const publisher = new RawPublisher(wire, ring, replies);
  await publisher.publish(10, 6);
  await publisher.publish(10, 100);
  expect(written.join('')).toBe('0123012301');
  expect(unconfirmed).toEqual([3, 3, 3, 2, 1, 5, 4, 3, 2, 1]);
});
