import { runsOf } from '../../src/routing/ids.ts';

test('a run covers only entries that were acknowledged, and only its last in part', () => {
  const mask = Uint8Array.of(1);
  const ack = (ledgerId, entryId, unacked?) => ({ id: { ledgerId, entryId }, unacked });
  expect(runsOf([ack(1, 0), ack(1, 1), ack(1, 3), ack(1, 4, mask), ack(1, 5), ack(2, 6), ack(2, 6)])).toEqual(
    [
      { ledgerId: 1, entryId: 0, count: 2 },
      { ledgerId: 1, entryId: 3, count: 2, unacked: mask },
      { ledgerId: 1, entryId: 5, count: 1 },
      { ledgerId: 2, entryId: 6, count: 1 },
      { ledgerId: 2, entryId: 6, count: 1 },
    ],
  );
});

test('ids that are too large to be exact make no run', () => {
  const acks = [2 ** 53 - 1, 2 ** 53, 2 ** 64, 2 ** 64].map((entryId) => ({ id: { ledgerId: 1, entryId } }));
  expect(runsOf(acks).map(({ count }) => count)).toEqual([1, 1, 1, 1]);
});
