import { setTimeout as pause } from 'node:timers/promises';
import type { Bookie, Bookies } from '@geminga/client/admin';
import { GemingaError } from '@geminga/protocol';
import type { Command } from 'commander';
import { type Progress, withProgress } from '../progress/display.ts';
import type { Step } from '../progress/line.ts';
import { bytes, fields, instant, names, sections, table } from './format.ts';
import { type Invocation, perform } from './verb.ts';

const POLL_MS = 500;
const WORK = {
  label: 'Draining',
  unit: 'ledgers',
  ifInterrupted: 'The bookie goes on draining. recommission stops that.',
};

export function addBookieVerbs(group: Command): void {
  perform(
    group
      .command('list')
      .alias('list-bookies')
      .description('List the bookies, and count the ledgers under repair'),
    ({ admin }) => admin.listBookies(),
    ({ bookies, underReplicatedLedgers }: Bookies) =>
      sections(
        showBookies(bookies),
        fields({ 'Under-replicated ledgers': underReplicatedLedgers ?? 'being counted' }),
      ),
  );

  perform(
    group
      .command('decommission <bookie>')
      .description(
        'Move all ledgers off a bookie, named by its id or address, and wait until it can be stopped',
      )
      .option('--no-wait', 'Only start it'),
    async ({ admin, name, flags }: Invocation<{ wait: boolean }>) => {
      const bookie = await admin.decommissionBookie({ bookie: name });
      if (!flags.wait) return bookie;
      const lookAgain = (): Promise<Bookies> => pause(POLL_MS).then(() => admin.listBookies());
      return withProgress(WORK, (progress) => untilDrained(bookie, lookAgain, progress));
    },
    (bookie) => showBookies([bookie]),
  );

  perform(
    group
      .command('recommission <bookie>')
      .description('Have a draining or decommissioned bookie take ledgers again'),
    ({ admin, name }) => admin.recommissionBookie({ bookie: name }),
    (bookie) => showBookies([bookie]),
  );
}

/**
 * Reports each line that was not in the last report. It only looks, since asking again would undo someone's
 * `recommission`.
 */
export async function untilDrained(
  first: Bookie,
  lookAgain: () => Promise<Bookies>,
  progress: Progress,
): Promise<Bookie> {
  let bookie = first;
  let shown: readonly string[] = [];
  const report = (lines: readonly string[]): void => {
    for (const line of lines) if (!shown.includes(line)) progress.print(line);
    shown = lines;
  };
  while (bookie.state === 'draining') {
    progress.show(stepOf(bookie));
    try {
      const { bookies } = await lookAgain();
      // Its record goes once it is empty and another bookie has its address.
      bookie = bookies.find(({ id }) => id === first.id) ?? {
        ...bookie,
        state: 'decommissioned',
        progress: undefined,
      };
      if (bookie.state !== 'draining') break;
      const summary = `draining ${bookie.address}: ${progressOf(bookie) ?? 'starting'}`;
      report([...(progress.isShown ? [] : [summary]), ...blockersOf(bookie)]);
    } catch (error) {
      if (!(error instanceof GemingaError && error.retryable)) throw error;
      report([`cannot see the progress just now: ${error.message}`]);
    }
  }
  if (bookie.state === 'active') throw new Error(`bookie ${bookie.address} was recommissioned meanwhile`);
  return bookie;
}

function stepOf(bookie: Bookie): Step {
  const { progress } = bookie;
  if (!progress || progress.repairStartsInMs > 0) return { detail: progressOf(bookie) ?? 'starting' };
  const { ledgersMoved, ledgersLeft, bytesCopied } = progress;
  return { done: ledgersMoved, total: ledgersMoved + ledgersLeft, detail: `${bytes(bytesCopied)} copied` };
}

export function showBookies(bookies: readonly Bookie[]): string[] {
  const rows = table(bookies, {
    ADDRESS: (row) => row.address,
    ID: (row) => row.id,
    ZONE: (row) => row.zone,
    STATE: (row) => row.state,
    RUNNING: (row) => (row.running ? 'yes' : 'no'),
    WRITABLE: (row) => (row.writable ? 'yes' : 'no'),
    USED: (row) => (row.running ? bytes(row.usedBytes) : undefined),
    FREE: (row) => (row.running ? bytes(row.freeBytes) : undefined),
    SCRUBBED: (row) => instant(row.scrubbedAtMs),
    DAMAGE: damageOf,
    PROGRESS: progressOf,
  });
  const cutOff = bookies
    .filter(({ running, reachable }) => running && !reachable)
    .map(({ address }) => `${address} is running, but the broker that answered cannot get through to it`);
  return sections(rows, names([...cutOff, ...bookies.flatMap(blockersOf)]));
}

function damageOf({ running, damageCount, damagedFileCount }: Bookie): string | undefined {
  if (!running) return undefined;
  if (damageCount === 0) return 'none';
  const files = `${damagedFileCount} ${damagedFileCount === 1 ? 'file' : 'files'}`;
  return `${damageCount} found, ${damagedFileCount === 0 ? 'cleared' : `${files} left`}`;
}

function progressOf({ progress }: Bookie): string | undefined {
  if (!progress) return undefined;
  const { ledgersLeft, bytesCopied, repairStartsInMs } = progress;
  if (repairStartsInMs > 0) return `repair starts in ${Math.ceil(repairStartsInMs / 1000)} s`;
  return `${ledgersLeft} ${ledgersLeft === 1 ? 'ledger' : 'ledgers'} left, ${bytes(bytesCopied)} copied`;
}

function blockersOf({ address, progress }: Bookie): string[] {
  return (progress?.blockers ?? []).map(
    ({ ledgerId, topic, reason }) => `ledger ${ledgerId} of ${topic} cannot leave ${address} yet: ${reason}`,
  );
}
