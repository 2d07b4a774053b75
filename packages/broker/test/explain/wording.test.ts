import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { parseTopicName, partitionName } from '@geminga/protocol';
import { command, onTopic } from '../../src/explain/commands.ts';
import { nothingToExplain } from '../../src/explain/explanation.ts';
import {
  discarding,
  finding,
  PUBLISHING_KINDS,
  STORAGE_KINDS,
  SUBSCRIPTION_KINDS,
} from '../../src/explain/findings.ts';
import { Merger } from '../../src/explain/merger.ts';
import { goodNames } from '../names/table.ts';

const topic = parseTopicName('orders');

test('a shell passes every name on as it is, and never as a flag', () => {
  const names = [...goodNames('subscription'), '`exit 3`', '~', '=sh', '#', '!!', '{a,b}', "'"];
  const script = names.map((name) => command('verb', name, { flag: name })).join('\n');
  const output = execFileSync('sh', ['-c', `geminga() { printf '%s\\n' "$@"; }\n${script}`], {
    encoding: 'utf8',
  });
  const wanted = names.flatMap((name) =>
    name.startsWith('-') ? ['verb', `--flag=${name}`, '--', name] : ['verb', name, '--flag', name],
  );
  expect(output).toBe(`${wanted.join('\n')}\n`);
});

function merge(partitions, stateOf: (partition: number) => string) {
  const merger = new Merger(topic, partitions);
  for (let partition = partitions - 1; partition >= 0; partition--) {
    const piece = partitionName(topic, partition);
    const state: any = stateOf(partition);
    const clear = discarding('Clear it.', onTopic('clear-backlog', piece, { subscription: 's' }));
    const found =
      state === 'stuck' ? finding('no_consumer', ['Nobody.'], [clear]) : finding(state, ['Fine.']);
    merger.add(partition, {
      ...nothingToExplain(piece),
      subscriptions: [
        {
          name: 's',
          state,
          backlogEntries: state === 'caught_up' ? 0 : 1,
          findings: [found],
          workingConsumers: [],
          silentConsumers: [],
        },
      ],
      storage: [finding('retention', [`It holds ${partition}.`], [], { bytes: partition })],
    });
  }
  return merger.merged;
}

test('10,000 partitions make a short explanation', () => {
  const merged = merge(10_000, (partition) => (partition % 3 === 2 ? 'caught_up' : 'stuck'));
  expect(merged.subscriptions).toMatchObject([
    {
      state: 'stuck',
      backlogEntries: 6667,
      findings: [
        {
          text: 'Partitions 0-1, 3-4, 6-7, 9-10, 12-13, 15-16, 18-19, 21-22 and 6,651 more: Nobody.',
          partitionCount: 6667,
          remedies: [{ command: `geminga admin topics clear-backlog ${topic.full} --subscription s` }],
        },
      ],
    },
  ]);
  expect(merged.storage[0]!.text).toBe(
    'All 10,000 partitions, 47.7 MiB in all. In partition 9999: It holds 9999.',
  );
  expect(JSON.stringify(merged).length).toBeLessThan(2000);
});

test('what discards is not aimed at a partition whose backlog is moving', () => {
  const [{ findings }] = merge(3, (partition) => (partition < 2 ? 'stuck' : 'moving')).subscriptions as any;
  expect(findings[0].remedies).toMatchObject([
    {
      text: 'Clear it. This is for partition 0 alone.',
      command: `geminga admin topics clear-backlog ${topic.full}-partition-0 --subscription s`,
    },
  ]);
  expect(findings[1].text).toBe('Partition 2: Fine.');
});

test('the page lists every kind', () => {
  const page = readFileSync(new URL('../../../../docs/explain.md', import.meta.url), 'utf8');
  const kinds = [...SUBSCRIPTION_KINDS, ...STORAGE_KINDS, ...PUBLISHING_KINDS, 'not_served'];
  expect(kinds.filter((kind) => !page.includes(`\`${kind}\``))).toEqual([]);
});
