import { GemingaError } from '@geminga/protocol';
import { storedTimeAt } from '@geminga/topic/block';
import type { Round, RoundOutcome, TablePlace, TopicSource } from '../api.ts';
import type { OpenTable } from '../formats/open.ts';
import { locate } from '../labels.ts';
import { append, type Appended } from './append.ts';
import { Committer } from './committer.ts';
import { type OffloadContext, sourceOf } from './context.ts';
import { mergeSome } from './merge.ts';
import { withEach } from './state.ts';

/** Keeps one table up with its topic, a round at a time. */
export class Offload {
  private readonly committer: Committer;
  private readonly source: TopicSource;
  private floors: readonly number[] = [];

  constructor(
    private readonly place: TablePlace,
    opened: OpenTable,
    private readonly context: OffloadContext,
  ) {
    const { cluster, clock } = context;
    this.committer = new Committer(opened, clock, () => cluster.checkClaim(place));
    this.source = sourceOf(cluster, place);
  }

  async run(round: Round): Promise<RoundOutcome> {
    this.committer.keepVersionsMs = round.settings.snapshotSeconds * 1000;
    await this.load();
    // The last committer may have stopped before it could say what it had done.
    await this.record();
    const hasMore = await this.grow(round).catch(async (error: unknown) => {
      // A store that is full takes nothing until something has been deleted.
      await this.load()
        .then(() => this.shrink(round))
        .catch(() => undefined);
      throw error;
    });
    return { hasMore, tidyInMs: await this.shrink(round) };
  }

  private async load(): Promise<void> {
    const recorded = await this.context.cluster.checkClaim(this.place);
    await this.committer.refresh();
    this.committer.checkHasReached(recorded.positions);
    await this.checkIsOfThisLog(recorded.positions);
  }

  /** A crash leaves a table ahead of its record, and so does a restore. Only then does the log lack its last rows. */
  private async checkIsOfThisLog(recorded: readonly number[]): Promise<void> {
    const { positions, storedAtMs } = this.committer.state;
    for (const [partition, position] of positions.entries()) {
      if (position <= (recorded[partition] ?? 0)) continue;
      const { firstOffset, count, bytes, end } = await this.source.readLog(partition, position - 1);
      const isHeld = count > 0 && firstOffset === position - 1;
      const isNewer = isHeld && storedTimeAt(bytes, 0) > (storedAtMs[partition] || Infinity);
      if (end >= position && !isNewer) continue;
      throw new GemingaError(
        'DataDamaged',
        `the table at ${this.committer.opened.store.url} has entries that its topic never had, as after a restore that was not declared`,
      );
    }
  }

  /** Returns whether there is more to do at once. */
  private async grow(round: Round): Promise<boolean> {
    const appended = await this.appendDue(round);
    // Under a backlog the files are large, and new rows come first.
    if (appended?.isFull) return true;
    await this.dropExpired(round);
    const hasMoreMerges = await mergeSome(this.committer, this.floors, this.context.limitWork);
    if (appended?.failure) throw appended.failure;
    return hasMoreMerges;
  }

  /** Returns how long it is until there is more to delete. */
  private async shrink(round: Round): Promise<number> {
    await this.dropExpired(round);
    return this.committer.tidy();
  }

  private async appendDue(round: Round): Promise<Appended | undefined> {
    const { committer, context } = this;
    const { positions } = committer.state;
    if (round.partitions.every(({ partition, end }) => end <= (positions[partition] ?? 0))) return undefined;
    await committer.fence();
    await this.record();
    const appended = await context.limitWork(() =>
      append(committer, round, this.source, context.clock.now()),
    );
    await this.record();
    return appended;
  }

  private async dropExpired({ partitions }: Round): Promise<void> {
    const { committer } = this;
    const { positions } = committer.state;
    const raised = partitions
      .map(({ partition, floor }) => [partition, Math.min(floor, positions[partition] ?? 0)] as const)
      .filter(([partition, floor]) => floor > (this.floors[partition] ?? 0));
    if (raised.length === 0) return;
    const floors = withEach(this.floors, raised);
    const expired = (committer.snapshot?.files ?? [])
      .map(locate)
      .filter(({ partition, to }) => to <= (floors[partition] ?? 0));
    if (expired.length > 0)
      await committer.commit(() => Promise.resolve({ removed: expired.map(({ file }) => file) }));
    this.floors = floors;
    await this.record();
  }

  private async record(): Promise<void> {
    const { committer, place, context, floors } = this;
    if (committer.snapshot)
      await context.cluster.record(place, { positions: committer.state.positions, floors });
  }
}
