import type { Ledger, TopicInternals, TopicStatsResponse, Traffic } from '@geminga/client/admin';
import { type Command, Option } from 'commander';
import { bytes, fields, rate, sections, table } from './format.ts';
import { type Invocation, perform, unsupported } from './verb.ts';

export function addStatsVerbs(group: Command): void {
  perform(
    group
      .command('stats <topic>')
      .alias('partitioned-stats')
      .description('Show its traffic, producers and subscriptions, summed over any partitions')
      .option('--per-partition', 'Show each partition too')
      .addOption(new Option('--get-precise-backlog', 'The backlog always is precise').hideHelp())
      .addOption(unsupported('--get-subscription-backlog-size', 'backlogs in bytes'))
      .addOption(unsupported('--get-earliest-time-in-backlog', "a backlog's age")),
    ({ admin, name, flags }: Invocation<{ perPartition?: true }>) =>
      admin.getTopicStats({ topic: name, perPartition: flags.perPartition }),
    showStats,
  );

  perform(
    group
      .command('stats-internal <topic>')
      .description('Show its ledgers, and the bookies that they are on')
      .addOption(new Option('-m, --metadata', 'The bookies always are shown').hideHelp()),
    ({ admin, name }) => admin.getTopicInternals({ topic: name }),
    showInternals,
  );
}

function showStats({ stats, partitions, perPartition }: TopicStatsResponse): string[] {
  const unlessEmpty: typeof table = (rows, columns) => (rows.length > 0 ? table(rows, columns) : []);
  return sections(
    fields({
      Topic: stats.topic,
      ...(partitions > 0 ? { Partitions: partitions } : { Broker: stats.broker }),
      Stored: `${stats.storedMessages} messages, ${bytes(stats.storedBytes)}`,
      Published: showTraffic(stats.published),
      Delivered: showTraffic(stats.delivered),
    }),
    unlessEmpty(stats.producers, {
      PRODUCER: (row) => row.name,
      PUBLISHED: (row) => row.published.messages,
      'MSG/S': (row) => rate(row.published.messagesPerSecond),
    }),
    unlessEmpty(stats.subscriptions, {
      SUBSCRIPTION: (row) => row.name,
      MODE: (row) => (row.durable ? row.mode : 'reader'),
      CONSUMERS: (row) => row.consumers.length,
      BACKLOG: (row) => row.backlogEntries,
      UNACKED: (row) => row.consumers.reduce((sum, { unackedEntries }) => sum + unackedEntries, 0),
      DELIVERED: (row) => row.delivered.messages,
      'MSG/S': (row) => rate(row.delivered.messagesPerSecond),
    }),
    unlessEmpty(perPartition, {
      PARTITION: (row) => row.topic,
      BROKER: (row) => row.broker,
      MESSAGES: (row) => row.storedMessages,
      SIZE: (row) => bytes(row.storedBytes),
      'IN/S': (row) => rate(row.published.messagesPerSecond),
      'OUT/S': (row) => rate(row.delivered.messagesPerSecond),
    }),
  );
}

function showTraffic(traffic: Traffic): string {
  const now = `${rate(traffic.messagesPerSecond)} messages/s, ${bytes(traffic.bytesPerSecond)}/s`;
  return `${now} (${traffic.messages} messages, ${bytes(traffic.bytes)} since it was loaded)`;
}

function showInternals({ topic, broker, ledgers }: TopicInternals): string[] {
  return sections(
    fields({ Topic: topic, Broker: broker }),
    table(ledgers, {
      LEDGER: (row) => row.ledgerId,
      KIND: (row) => row.kind,
      STATE: (row) => row.state,
      ENTRIES: (row) => row.entries,
      SIZE: (row) => (row.bytes === undefined ? undefined : bytes(row.bytes)),
      QUORUMS: (row) => `${row.ensemble}/${row.writeQuorum}/${row.ackQuorum}`,
      BOOKIES: showFragments,
    }),
  );
}

function showFragments({ fragments }: Ledger): string {
  const shown = fragments.map(({ firstEntryId, bookies }) => {
    const places = bookies.map(({ id, address }) => address || id || '(vacant)').join(',');
    return firstEntryId === 0 ? places : `from ${firstEntryId}: ${places}`;
  });
  return shown.join('; ');
}
