import { ANOMALIES, check } from './checker.ts';
import { describeVerdict } from './report.ts';

const topic = 't';
const subscribed = (mode = 'exclusive', subscription = 's') => ({
  type: 'subscribed',
  topic,
  subscription,
  mode,
});
const opening = (consumer = 'c', subscription = 's') => ({ type: 'opening', consumer, topic, subscription });
/** `a1` is producer a's first message. */
const sent = (message, key = 'k') => ({ type: 'sent', message, topic, producer: message[0], key });
const confirmed = (message) => ({ type: 'confirmed', message });
const published = (...messages) => messages.flatMap((message) => [sent(message), confirmed(message)]);
const received = (message, more = {}) => ({
  ...{ type: 'received', consumer: 'c', message, partition: 0, entry: `1:${message}` },
  ...more,
});
const receivedAll = (...messages) => messages.map((message) => received(message));
const acknowledged = (...messages) => ({ type: 'acknowledged', consumer: 'c', messages });
const read = (messages, more = {}) => ({
  type: 'read',
  source: 'log',
  topic,
  partition: 0,
  messages,
  ...more,
});
const HEALED = { type: 'healed' };

/** One event a second, after a message that went well. */
function verdictOn(events, mode = 'exclusive') {
  const start = [subscribed(mode), opening(), ...published('z0'), received('z0'), acknowledged('z0')];
  return check([...start, ...events.flat()].map((event, index) => ({ ...event, atMs: 1000 * index })));
}

async function anomaliesIn(events, mode?) {
  const { anomalies, isSound } = await verdictOn(events, mode);
  const found = ANOMALIES.filter((name) => anomalies[name].size > 0);
  expect(isSound).toBe(found.length === 0);
  return Object.fromEntries(found.map((name) => [name, [...anomalies[name].keys()]]));
}

const TWO = [published('a1', 'a2'), receivedAll('a1', 'a2')];

test.each([
  ['a confirmed message is not in the log', [...TWO, read(['z0', 'a2'])], { lost: ['a1'] }],
  [
    'it is in the log, and not in the table',
    [...TWO, read(['z0', 'a1', 'a2']), read(['z0', 'a1'], { source: 'table' })],
    { lost: ['a2'] },
  ],
  ['a log cannot be read at all', [...TWO, read([])], { lost: ['z0', 'a1', 'a2'] }],
  ['it never reaches a subscription', [published('a1', 'a2'), received('a2')], { lost: ['a1'] }],
  [
    'it reaches only one of two',
    [subscribed('shared', 'other'), opening('d', 'other'), received('z0', { consumer: 'd' }), ...TWO],
    { lost: ['a1', 'a2'] },
  ],
  ['the log has it twice', [...TWO, read(['z0', 'a1', 'a2', 'a1'])], { duplicated: ['a1'] }],
  [
    'two partitions have it',
    [...TWO, read(['z0', 'a1', 'a2']), read(['a2'], { partition: 1 })],
    { duplicated: ['a2'] },
  ],
  ['it is delivered under two ids', [...TWO, received('a1', { entry: '2:0' })], { duplicated: ['a1'] }],
  ['the log has it out of order', [...TWO, read(['z0', 'a2', 'a1'])], { reordered: ['a1'] }],
  ['a consumer gets one that nobody sent', [received('x9')], { phantom: ['x9'] }],
  ['the log has one that nobody sent', [read(['z0', 'garbled: z'])], { phantom: ['garbled: z'] }],
  ['one turns up in another topic', [{ ...sent('b1'), topic: 'other' }, received('b1')], { phantom: ['b1'] }],
  ['a delivered one is taken back', [sent('a1'), received('a1'), read(['z0'])], { phantom: ['a1'] }],
  [
    'a new consumer gets what has a receipt',
    [opening('d'), received('z0', { consumer: 'd' })],
    { acksUndone: ['z0'] },
  ],
  [
    'the same consumer gets it behind something that was sent after the receipt',
    [published('a1'), receivedAll('a1', 'z0')],
    { acksUndone: ['z0'] },
  ],
])('it is an anomaly when %s', async (_, events, expected) => {
  expect(await anomaliesIn(events)).toEqual(expected);
});

test.each([
  ['all is in order', [...TWO, acknowledged('a1', 'a2'), read(['z0', 'a1', 'a2'])]],
  ['what has no receipt comes again', [...TWO, opening('d'), received('a1', { consumer: 'd' })]],
  ['a copy was on its way at the receipt', [...TWO, acknowledged('a1'), receivedAll('a1', 'a2')]],
  [
    'a copy waited behind a newer message of another partition',
    [published('a1'), received('a1', { partition: 1 }), received('z0')],
  ],
  ['an unconfirmed message is missing', [sent('a1'), read(['z0'])]],
  ['an unconfirmed message is there', [sent('a1'), received('a1'), read(['z0', 'a1'])]],
  [
    'producers overtake each other',
    [published('a1', 'b1'), receivedAll('b1', 'a1'), read(['z0', 'b1', 'a1'])],
  ],
  [
    'partitions overtake each other',
    [published('a1', 'a2'), received('a2', { partition: 1 }), received('a1')],
  ],
])('it is none when %s', async (_, events) => {
  expect(await anomaliesIn(events)).toEqual({});
});

test.each([
  ['exclusive', ['a1', 'a2']],
  ['failover', ['a1', 'a2']],
  ['key_shared', ['a1']],
  ['shared', undefined],
])('each mode is held to its own order: %s', async (mode, reordered) => {
  const events = [
    [sent('a1', 'red'), sent('a2', 'blue'), sent('a3', 'red'), ...['a1', 'a2', 'a3'].map(confirmed)],
    [opening('d'), received('a3', { consumer: 'd' }), ...receivedAll('a1', 'a2')],
  ];
  expect(await anomaliesIn(events, mode)).toEqual({ reordered });
});

test('a recovery lasts until what was sent before the healing is confirmed and delivered', async () => {
  const { recoveriesMs, isSound } = await verdictOn([
    HEALED,
    [sent('a1'), HEALED, sent('a2'), confirmed('a1'), received('a1'), confirmed('a2'), received('a2')],
    [sent('a3'), received('a3'), HEALED, confirmed('a3')],
  ]);
  expect(recoveriesMs).toEqual([0, 3000, 1000]);
  expect(isSound).toBe(true);
});

test('a cluster that never recovers fails, though nothing confirmed is lost', async () => {
  const verdict = await verdictOn([sent('a1'), HEALED]);
  expect(verdict.isSound).toBe(false);
  expect(describeVerdict(verdict)).toContain('longest never');
});

test('trouble fails a run, and so does a history in which nothing happened', async () => {
  const verdict = await verdictOn([{ type: 'trouble', what: 'broker-1 exited' }]);
  expect(verdict.isSound).toBe(false);
  expect(describeVerdict(verdict)).toContain('broker-1 exited');
  expect(await check([])).toMatchObject({ isSound: false, troubles: ['nothing got through'] });
});
