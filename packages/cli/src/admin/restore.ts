import type { Restore, RestoreLoss } from '@geminga/client/admin';
import { GemingaError, quote } from '@geminga/protocol';
import type { Command } from 'commander';
import { bytes, fields, instant, sections, tableUnlessEmpty } from './format.ts';
import { commaList, type Invocation, perform } from './verb.ts';

const MEANINGS: Readonly<Record<Restore['state'], string>> = {
  none: 'none has been found',
  found: 'found: no topic is served until `accept`',
  accepted: 'accepted: nothing is deleted or offloaded until `finish`',
  finished: 'finished',
};

export function addRestoreVerbs(group: Command): void {
  perform(
    group
      .command('status')
      .description('Say what the topics have lost, and which ledgers the metadata does not know')
      .option('--after-ledger <id>', 'List the unknown ledgers after this one', ledgerId),
    ({ admin, flags }: Invocation<{ afterLedger?: number }>) =>
      admin.getRestore({ afterLedgerId: flags.afterLedger }),
    showRestore,
  );

  perform(
    group
      .command('accept')
      .description('Bring the restored metadata into line with the bookies and tables, and serve the topics')
      .option('--force', 'Go on without the bookies that are away and the tables that cannot be read'),
    async ({ admin, flags }: Invocation<{ force?: boolean }>) => {
      await admin.acceptRestore({ force: flags.force });
      return admin.getRestore({});
    },
    showRestore,
  );

  perform(group.command('finish').description('Let policies delete and offload again'), ({ admin }) =>
    admin.finishRestore(),
  );

  perform(
    group
      .command('adopt <topic>')
      .description('Make a new topic of unknown ledgers, so that their messages can be consumed')
      .requiredOption('--ledgers <ids>', 'With commas between them', commaList),
    ({ admin, name, flags }: Invocation<{ ledgers: string[] }>) =>
      admin.adoptLedgers({ topic: name, ledgerIds: flags.ledgers.map(ledgerId) }),
  );

  perform(
    group
      .command('delete-unknown')
      .description('Delete unknown ledgers from the bookies, for good')
      .option('--ledgers <ids>', 'With commas between them', commaList)
      .option('--all', 'Every one of them'),
    ({ admin, flags }: Invocation<{ ledgers?: string[]; all?: boolean }>) =>
      admin.deleteUnknownLedgers({ ledgerIds: flags.ledgers?.map(ledgerId), all: flags.all }),
    ({ count }) => [`${count} ${count === 1 ? 'ledger is' : 'ledgers are'} to be deleted`],
  );
}

function ledgerId(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new GemingaError('InvalidArgument', `${quote(text)} is not a ledger's id`);
}

function showRestore(restore: Restore): string[] {
  if (restore.state === 'none') return fields({ Restore: MEANINGS.none });
  return sections(
    fields({
      Restore: MEANINGS[restore.state],
      Because: restore.reason,
      'Bookies away': restore.awayBookies.map(({ id, address }) => `${id} at ${address}`).join(', ') || 0,
      'Topics with losses': restore.lossCount,
      'Unknown ledgers': restore.unknownLedgerCount,
    }),
    tableUnlessEmpty(restore.losses, { TOPIC: (row) => row.topic, GONE: describeLoss }),
    tableUnlessEmpty(restore.unknownLedgers, {
      LEDGER: (row) => row.ledgerId,
      ENTRIES: (row) => row.entries,
      MESSAGES: (row) => row.messages || undefined,
      SIZE: (row) => (row.messages ? bytes(row.bytes) : undefined),
      'LAST STORED': (row) => instant(row.lastStoredAtMs || undefined),
      'LAST PRODUCER': (row) => row.lastProducer,
    }),
  );
}

function describeLoss({ ledgers, entries, subscriptions, compaction, table }: RestoreLoss): string {
  return [
    ledgers > 0 && `${ledgers} ${ledgers === 1 ? 'ledger' : 'ledgers'}`,
    entries > 0 && `at least ${entries} ${entries === 1 ? 'entry' : 'entries'}`,
    subscriptions && 'its subscriptions',
    compaction && 'its compacted ledger',
    table && 'its table',
  ]
    .filter(Boolean)
    .join(', ');
}
