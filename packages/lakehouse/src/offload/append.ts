import type { GemingaError } from '@geminga/protocol';
import type { Round, TopicSource } from '../api.ts';
import { Bindings } from '../rows/bindings.ts';
import { gather, type Gathered } from '../rows/gather.ts';
import type { Committer } from './committer.ts';
import { advanced } from './state.ts';

export interface Appended {
  readonly isFull: boolean;
  /** Of a partition that could not be read. The others have gone on without it. */
  readonly failure: GemingaError | undefined;
}

/** Commits what the partitions have beyond their positions, up to the size of a commit. */
export async function append(
  committer: Committer,
  { table, settings, partitions }: Round,
  source: TopicSource,
  nowMs: number,
): Promise<Appended> {
  const { positions, storedAtMs } = committer.state;
  const bindings = new Bindings(committer.schema, committer.table.abilities, source);
  // The one that is furthest behind goes first, so that none starves under a backlog.
  const behind = partitions
    .filter(({ partition, end }) => end > (positions[partition] ?? 0))
    .sort((one, other) => (storedAtMs[one.partition] ?? 0) - (storedAtMs[other.partition] ?? 0));
  const gathered = new Map<number, Gathered>();
  let isFull = false;

  await committer.commit(async (uploads) => {
    const common = {
      source,
      bindings,
      nowMs,
      isPartitioned: table.isPartitioned,
      take: uploads.add.bind(uploads),
    };
    let bytesMax = settings.commitBytes;
    for (const { partition, end } of behind) {
      isFull ||= bytesMax <= 0;
      if (isFull) break;
      const result = await gather({
        ...common,
        partition,
        from: positions[partition] ?? 0,
        to: end,
        bytesMax,
      });
      gathered.set(partition, result);
      bytesMax -= result.byteCount;
      isFull = result.isFull;
    }
    const steps = [...gathered]
      .map(([partition, result]) => ({ ...result, partition }))
      .filter(({ partition, position }) => position > (positions[partition] ?? 0));
    return steps.length > 0
      ? { schema: bindings.schema, state: advanced(committer.state, steps) }
      : undefined;
  });
  return { isFull, failure: [...gathered.values()].find(({ failure }) => failure)?.failure };
}
