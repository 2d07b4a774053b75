import { setTimeout as pause } from 'node:timers/promises';
import type { CompactionStats, TopicStatsResponse } from '@geminga/client/admin';
import type { Command } from 'commander';
import { type Progress, withProgress } from '../progress/display.ts';
import { bytes, fields } from './format.ts';
import { type Invocation, perform } from './verb.ts';

const POLL_INTERVAL_MS = 200;
const WORK = {
  label: 'Compacting',
  unit: 'entry reads',
  ifInterrupted: 'The compaction goes on. compaction-status -w waits for it again.',
};

type Waiting = Invocation<{ waitComplete?: true }>;

export function addCompactionVerbs(group: Command): void {
  perform(
    group
      .command('compact <topic>')
      .description("Start to compact it, down to each key's latest message")
      .option('-w, --wait-complete', 'Wait for the end, and fail if it fails'),
    async ({ admin, name: topic, flags }: Waiting) => {
      const started = await admin.compactTopic({ topic });
      if (!flags.waitComplete) return started;
      const look = (): Promise<TopicStatsResponse> => admin.getTopicStats({ topic, perPartition: true });
      return withProgress(WORK, (progress) => untilCompacted(look, progress, true));
    },
    (result) => ('state' in result ? showStatus(result as CompactionStats) : []),
  );

  perform(
    group
      .command('compaction-status <topic>')
      .description('Show how its last compaction went')
      .option('-w, --wait-complete', 'Wait for the end of one that is running, and fail if it fails'),
    async ({ admin, name: topic, flags }: Waiting) => {
      const look = (): Promise<TopicStatsResponse> => admin.getTopicStats({ topic });
      if (!flags.waitComplete) return (await look()).stats.compaction;
      return withProgress(WORK, (progress) => untilCompacted(look, progress, false));
    },
    showStatus,
  );
}

/** An unload stops a run and forgets it. If `wasStarted`, that is a failure, since the work may not be done. */
export async function untilCompacted(
  look: () => Promise<TopicStatsResponse>,
  progress: Progress,
  wasStarted: boolean,
): Promise<CompactionStats> {
  let unfinished: ReadonlySet<string> | undefined;
  for (;;) {
    const { stats, perPartition } = await look();
    const { state, error, readsDone, readsTotal } = stats.compaction;
    if (state === 'failed') throw new Error(`the compaction of ${stats.topic} failed: ${error ?? ''}`);
    const pieces = perPartition.length > 0 ? perPartition : [stats];
    const lost = pieces.find(
      ({ topic, compaction, storedMessages }) =>
        compaction.state === 'not_run' && (unfinished?.has(topic) ?? storedMessages > 0),
    );
    if (wasStarted && lost)
      throw new Error(`${lost.topic} was unloaded during its compaction: compact it again`);
    // A broker of 0.1.0 counts nothing.
    progress.show(readsTotal > 0 ? { done: readsDone, total: readsTotal } : {});
    if (state !== 'running') return stats.compaction;
    unfinished = new Set(
      pieces.filter((each) => each.compaction.state === 'running').map(({ topic }) => topic),
    );
    await pause(POLL_INTERVAL_MS);
  }
}

function showStatus({ state, error, entries, bytes: size }: CompactionStats): string[] {
  return fields({ State: state, ...(error && { Error: error }), Kept: `${entries} entries, ${bytes(size)}` });
}
