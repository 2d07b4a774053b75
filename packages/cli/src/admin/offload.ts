import { setTimeout as pause } from 'node:timers/promises';
import type { AdminClient, OffloadStatus } from '@geminga/client/admin';
import type { Command } from 'commander';
import { type Progress, withProgress } from '../progress/display.ts';
import type { Step } from '../progress/line.ts';
import { bytes, fields, instant } from './format.ts';
import { type Invocation, perform, unsupported } from './verb.ts';

const POLL_INTERVAL_MS = 100;
const WORK = {
  label: 'Offloading',
  unit: 'entries',
  ifInterrupted: 'Offloading goes on. offload-status -w waits for it again.',
};

type PartitionLag = OffloadStatus['partitions'][number];

export function addOffloadVerbs(group: Command): void {
  perform(
    group
      .command('offload <topic>')
      .description('Commit all that it holds to its table now, and wait for that')
      .option('--no-wait', 'Only start the commit')
      .addOption(
        unsupported('-s, --size-threshold <size>', "a threshold other than set-lakehouse's --bookie-size"),
      ),
    async ({ admin, name: topic, flags }: Invocation<{ wait: boolean }>) => {
      const before = await admin.getOffloadStatus({ topic });
      await admin.offloadTopic({ topic });
      return flags.wait
        ? withProgress(WORK, (progress) => committed(admin, before, progress))
        : admin.getOffloadStatus({ topic });
    },
    showStatus,
  );

  perform(
    group
      .command('offload-status <topic>')
      .description('Show where its table is, and how far that lags')
      .option(
        '-w, --wait-complete',
        'Wait until the table has all that the topic holds now, and fail if it cannot',
      ),
    async ({ admin, name: topic, flags }: Invocation<{ waitComplete?: true }>) => {
      const status = await admin.getOffloadStatus({ topic });
      return flags.waitComplete
        ? withProgress(WORK, (progress) => committed(admin, status, progress))
        : status;
    },
    showStatus,
  );
}

/** Waits until the table has what the topic had at `first`. A failure counts only if it is a new one. */
async function committed(
  admin: AdminClient,
  first: OffloadStatus,
  progress: Progress,
): Promise<OffloadStatus> {
  const { topic } = first;
  const ends = new Map(first.partitions.map(({ partition, end }) => [partition, end]));
  for (;;) {
    const status = await admin.getOffloadStatus({ topic });
    const { state, error, failures, partitions } = status;
    if (state === 'off') throw new Error(`${topic} has no lakehouse policy`);
    progress.show(offloadedSince(first.partitions, partitions));
    const isThere = (lag: PartitionLag): boolean => positionOf(lag) >= (ends.get(lag.partition) ?? 0);
    if (partitions.every(isThere)) return status;
    if (error !== undefined && (failures !== first.failures || failures === 0))
      throw new Error(`${topic} cannot be offloaded: ${error}`);
    await pause(POLL_INTERVAL_MS);
  }
}

/** Of what the table lacked at first. What is published meanwhile is not waited for, and does not count. */
export function offloadedSince(first: readonly PartitionLag[], now: readonly PartitionLag[]): Step {
  const positions = new Map(now.map((lag) => [lag.partition, positionOf(lag)]));
  let done = 0;
  let total = 0;
  for (const lag of first) {
    const from = positionOf(lag);
    total += Math.max(lag.end - from, 0);
    done += Math.max(Math.min(positions.get(lag.partition) ?? from, lag.end) - from, 0);
  }
  return { done, total };
}

/** Where there are two tables, of the one that is behind. */
function positionOf({ position, upsertPosition = position }: PartitionLag): number {
  return Math.min(position, upsertPosition);
}

function showStatus(status: OffloadStatus): string[] {
  const { state, table, upsertLocation, error, lagEntries, lagBytes, lagMs, partitions } = status;
  if (!table) return fields({ State: state });
  const total = (field: 'bytesOnBookies' | 'bytesOnlyInTable'): string =>
    bytes(partitions.reduce((sum, partition) => sum + partition[field], 0));
  return fields({
    State: state.replace('_', ' '),
    ...(error !== undefined && { Error: error }),
    Format: table.format,
    Location: table.location,
    ...(table.catalog && { Catalog: table.catalog }),
    ...(status.isElsewhere && { Note: 'the policy names another place, which only new tables take' }),
    Lag: `${lagEntries} entries, ${bytes(lagBytes)}, ${(lagMs / 1000).toFixed(1)} s`,
    ...(upsertLocation && { 'Upsert table': upsertLocation, 'Upsert lag': upsertLagOf(partitions) }),
    'Last commit': instant(status.committedAtMs),
    Committer: status.committer,
    'On bookies': total('bytesOnBookies'),
    'Only in table': total('bytesOnlyInTable'),
  });
}

function upsertLagOf(partitions: readonly PartitionLag[]): string {
  if (partitions.some(({ upsertPosition }) => upsertPosition === undefined)) return 'not kept up';
  return `${partitions.reduce((sum, { end, upsertPosition = 0 }) => sum + end - upsertPosition, 0)} entries`;
}
