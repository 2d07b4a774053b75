import { layOut } from '../src/explain/layout.ts';

const finding = (text, remedies: object[] = []) => ({
  kind: 'k',
  text,
  remedies,
  partitions: [],
  partitionCount: 0,
});
const EMPTY = {
  ...{ topic: 'persistent://t/n/o', partitions: 0, storedBytes: 2048, omittedSubscriptions: 0 },
  ...{ subscriptions: [], storage: [], publishing: [], unanswered: [] },
};
const lines = (explanation, accessWords: string[] = []) =>
  layOut({ ...EMPTY, ...explanation }, { width: 40, accessWords, subscription: undefined });

test('sentences are wrapped and cannot drive the terminal, and a command stays whole', () => {
  const remedies = [
    { text: 'Raise it.', command: 'geminga admin tenants set-quota --topics 10 -- -shop', discards: false },
    { text: 'Drop what has been waiting.', command: "geminga consume t -s 'a -- -b'", discards: true },
  ];
  const findings = [finding('The store has answered \x1b[2J\nand nothing else since then.', remedies)];
  expect(
    lines({ subscriptions: [{ name: 's', state: 'stuck', backlogEntries: 0, findings }] }, ['--url=b:1']),
  ).toEqual([
    'persistent://t/n/o',
    '',
    'Subscription "s": STUCK',
    '  The store has answered \\u001b[2J\\nand',
    '  nothing else since then.',
    '  - Raise it.',
    '      geminga admin tenants set-quota --topics 10 --url=b:1 -- -shop',
    '  - DISCARDS MESSAGES: Drop what has',
    '    been waiting.',
    "      geminga consume t -s 'a -- -b' --url=b:1",
    '',
    'Storage: 2.0 KiB on the bookies',
    '',
    'Producers: nothing holds them back',
  ]);
});

test('of a topic that did not answer, nothing else is claimed', () => {
  expect(lines({ unanswered: [finding('No answer.')] })).toEqual([
    EMPTY.topic,
    '',
    'NOT ANSWERING',
    '  No answer.',
  ]);
  expect(lines({ partitions: 2, unanswered: [{ ...finding('No answer.'), partitionCount: 1 }] })).toContain(
    'Storage: 2.0 KiB on the bookies',
  );
});
