import type { LimitFunction } from 'p-limit';
import type { WrittenFile } from '../file-writer.ts';
import type { LocatedFile } from '../labels.ts';
import type { TableSchema } from '../schema.ts';
import type { ObjectStore } from '../stores/api.ts';
import type { Committer } from './committer.ts';
import { planMerges } from './merge-plan.ts';
import { fetchWhole, Regrouper } from './regrouper.ts';

const READS_AT_ONCE = 16;

/** Replaces small files with larger ones that have the same rows, in one commit. Returns whether there are more. */
export async function mergeSome(
  committer: Committer,
  floors: readonly number[],
  limitWork: LimitFunction,
): Promise<boolean> {
  const { merges, hasMore } = planMerges(committer.snapshot?.files ?? [], floors);
  if (merges.length === 0) return false;
  await committer.fence();
  await limitWork(() =>
    committer.commit(async (uploads) => {
      for (const members of merges)
        await uploads.add(await merged(committer.opened.store, committer.schema, members));
      return { removed: merges.flat().map(({ file }) => file), isRewrite: true };
    }),
  );
  return hasMore;
}

async function merged(
  store: ObjectStore,
  schema: TableSchema,
  members: readonly LocatedFile[],
): Promise<WrittenFile> {
  const { partition, file } = members[0] as LocatedFile;
  const target = new Regrouper(schema, partition, file.day);
  for (let start = 0; start < members.length; start += READS_AT_ONCE) {
    const some = members.slice(start, start + READS_AT_ONCE).map((member) => fetchWhole(store, member.file));
    for (const source of await Promise.all(some))
      for (const rowGroup of source.spans.keys()) await target.take(source, rowGroup);
  }
  return target.finish();
}
