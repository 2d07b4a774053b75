import type { Command } from 'commander';
import { addCompactionVerbs } from './compaction.ts';
import { markAt } from './flag-values.ts';
import { messageId, table } from './format.ts';
import { type Invocation, perform } from './verb.ts';

export function addStorageVerbs(group: Command): void {
  for (const verb of ['terminate', 'partitioned-terminate']) {
    const kind = verb === 'terminate' ? 'without' : 'with';
    perform(
      group
        .command(`${verb} <topic>`)
        .description(`Refuse all further messages to a topic ${kind} partitions, for good`),
      async ({ admin, name }) => {
        const { topic, partitions } = await admin.getTopic({ topic: name });
        const fitting = partitions > 0 ? 'partitioned-terminate' : 'terminate';
        if (verb !== fitting)
          throw new Error(`${topic} has ${partitions || 'no'} partitions: use ${fitting}`);
        return admin.terminateTopic({ topic });
      },
      ({ ends }) => table(ends, { TOPIC: (row) => row.topic, LAST: ({ last }) => last && messageId(last) }),
    );
  }

  addCompactionVerbs(group);

  perform(
    group.command('trim-topic <topic>').description('Delete the ledgers that nothing holds, now'),
    ({ admin, name }) => admin.trimTopic({ topic: name }),
  );

  perform(
    group.command('truncate <topic>').description('Clear every backlog, and delete all its messages'),
    ({ admin, name }) => admin.truncateTopic({ topic: name }),
  );

  perform(
    group
      .command('get-backlog-size <topic>')
      .description('Show how many bytes it stores from an entry on')
      .option('-m, --messagePosition <id>', 'The first entry to count', 'earliest'),
    ({ admin, name, flags }: Invocation<{ messagePosition: string }>) =>
      admin.getBacklogSize(markAt(name, flags.messagePosition)),
    (size) => [String(size.bytes)],
  );
}
