import { Lane, Transit, TRANSIT_BYTES_MAX } from '../../src/peers/transit.ts';

/** Each sends an entry of its size whenever it may, `count` times. */
function senders() {
  const transit = new Transit(TRANSIT_BYTES_MAX);
  const order: string[] = [];
  function add(name, entryBytes, count = Infinity) {
    const send = () => {
      for (; count > 0 && lane.maySend(); count--) {
        lane.sent(entryBytes);
        order.push(name);
      }
    };
    const lane: Lane = new Lane(transit, send);
    send();
    return lane;
  }
  return { transit, order, add };
}

test('those that wait take turns, though each could fill the connection alone', () => {
  const { order, add } = senders();
  const lanes = Object.fromEntries(['a', 'b', 'c'].map((name) => [name, add(name, TRANSIT_BYTES_MAX)]));
  for (let round = 0; round < 6; round++) lanes[order.at(-1)!]!.arrived(TRANSIT_BYTES_MAX);
  expect(order.join('')).toBe('aabcabc');
});

test('a consumer of small entries goes on while large ones wait, but only a little at a time', () => {
  const { add } = senders();
  const light = add('light', 100, 1);
  const unknown = add('new', 100, 0);
  add('heavy', TRANSIT_BYTES_MAX);
  expect([light.maySend(), unknown.maySend()]).toEqual([true, false]);
  for (let count = 0; count < 400; count++) light.sent(100);
  expect(light.maySend()).toBe(false);
});

test('a crowd that keeps the reserve full does not keep a newcomer waiting', () => {
  const { transit, order, add } = senders();
  // Each is known to be light before any of them fills the connection.
  const fill = (lane) => {
    while (lane.maySend()) lane.sent(1000);
  };
  const crowd = Array.from({ length: 200 }, () => {
    const lane: Lane = new Lane(transit, () => fill(lane));
    lane.sent(1000);
    return lane;
  });
  crowd.forEach(fill);
  const deliverAll = () => crowd.forEach((lane) => lane.arrived(33_000));
  for (let round = 0; round < 200; round++) deliverAll();
  expect(transit.reserveBytes).toBeGreaterThan(0);
  add('new', 1000, 1);
  for (let round = 0; round < 200 && !order.includes('new'); round++) deliverAll();
  expect(order).toContain('new');
});

test('a call that ends frees its part, and one cannot free more than it has', () => {
  const { transit, order, add } = senders();
  const [first, second] = [add('first', TRANSIT_BYTES_MAX), add('second', TRANSIT_BYTES_MAX, 1)];
  second.arrived(TRANSIT_BYTES_MAX);
  expect(order).toEqual(['first']);
  first.close();
  expect(order).toEqual(['first', 'second']);
  second.close();
  expect([transit.bytes, transit.waiting.size]).toEqual([0, 0]);
});
