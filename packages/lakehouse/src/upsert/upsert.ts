import pLimit from 'p-limit';
import type { RoundOutcome, TablePlace, TopicSource, UpsertRound } from '../api.ts';
import type { DataFile } from '../formats/api.ts';
import type { OpenTable } from '../formats/open.ts';
import { locate } from '../labels.ts';
import { Committer } from '../offload/committer.ts';
import { type OffloadContext, sourceOf } from '../offload/context.ts';
import { mergeSome } from '../offload/merge.ts';
import { advanced } from '../offload/state.ts';
import { Bindings } from '../rows/bindings.ts';
import type { ObjectStore } from '../stores/api.ts';
import { writeNewRows } from './new-rows.ts';
import { findLosses, rewrite } from './old-rows.ts';
import { survey } from './survey.ts';

const READS_AT_ONCE = 8;

/** Keeps a topic's upsert table up with its first table, by rewriting the files whose keys have changed. */
export class Upsert {
  private readonly committer: Committer;
  private readonly source: TopicSource;

  /** `place` is that of the first table, whose claim covers both. */
  constructor(
    private readonly place: TablePlace,
    opened: OpenTable,
    private readonly context: OffloadContext,
  ) {
    this.committer = new Committer(opened, context.clock, () => context.cluster.checkClaim(place));
    this.source = sourceOf(context.cluster, place);
  }

  async run({ settings, ends }: UpsertRound): Promise<RoundOutcome> {
    const { committer, context } = this;
    const isBehind = (): boolean => ends.some((end, at) => end > (committer.state.positions[at] ?? 0));
    committer.keepVersionsMs = settings.snapshotSeconds * 1000;
    const { upserted } = await context.cluster.checkClaim(this.place);
    await committer.refresh();
    // To empty its directory is how one asks for it to be made anew.
    if (committer.snapshot ?? (await hasObjects(committer.opened.store))) committer.checkHasReached(upserted);
    if (isBehind()) {
      await committer.fence();
      await context.limitWork(() => this.commit(ends.length));
    }
    if (committer.snapshot) await context.cluster.recordUpserted(this.place, committer.state.positions);
    const hasMoreMerges = await mergeSome(committer, [], context.limitWork);
    return { hasMore: isBehind() || hasMoreMerges, tidyInMs: await committer.tidy() };
  }

  private async commit(partitionCount: number): Promise<void> {
    const { committer, source: log } = this;
    const { store } = committer.opened;
    // The logs' ends are of one moment, whereas the first table can be further with one partition than another.
    const ends = await pLimit(READS_AT_ONCE).map(
      Array.from({ length: partitionCount }, (_, partition) => partition),
      async (partition) => (await log.readLog(partition, Number.MAX_SAFE_INTEGER)).end,
    );
    const surveyed = await survey(log, committer.state, ends);
    const { keys, stretches } = surveyed;
    if (stretches.length === 0) return;
    const files = (committer.snapshot?.files ?? []).map(locate);
    const losses = await pLimit(READS_AT_ONCE).map(files, (file) => findLosses(store, file, surveyed));

    await committer.commit(async (uploads) => {
      const removed: DataFile[] = [];
      for (const [index, located] of files.entries()) {
        if (!losses[index]?.size) continue;
        removed.push(located.file);
        const left = await rewrite(store, located, losses[index], committer.schema);
        if (left) await uploads.add(left);
      }
      const bindings = new Bindings(committer.schema, committer.table.abilities, log);
      const [{ isPartitioned }, take] = [this.place, uploads.add.bind(uploads)];
      for (const stretch of stretches)
        await writeNewRows({ log, bindings, keys, stretch, isPartitioned, take });
      const steps = stretches.map(({ partition, to, storedAtMs }) => ({
        partition,
        position: to,
        storedAtMs,
      }));
      return { schema: bindings.schema, state: advanced(committer.state, steps), removed };
    });
  }
}

async function hasObjects(store: ObjectStore): Promise<boolean> {
  for await (const object of store.list('')) if (object.byteCount > 0) return true;
  return false;
}
