import type { TableContents } from '@geminga/topic';
import type { TablePlace } from '../api.ts';
import type { Snapshot } from '../formats/api.ts';
import { type OpeningOptions, openTable } from '../formats/open.ts';
import { locate } from '../labels.ts';
import { stateOf } from '../offload/state.ts';
import { upsertPlaceOf } from '../upsert/place.ts';

export async function contentsOf(
  table: TablePlace,
  options: OpeningOptions,
): Promise<TableContents[] | undefined> {
  const load = async (place: TablePlace): Promise<Snapshot | undefined> =>
    (await openTable(place, options)).open().load();
  const snapshot = await load(table);
  if (!snapshot) return undefined;
  const { positions, storedAtMs } = stateOf(snapshot);
  const upserted = stateOf(await load(upsertPlaceOf(table))).positions;
  const contents = Array.from({ length: Math.max(positions.length, upserted.length) }, (_, partition) => ({
    spans: [] as { from: number; to: number; byteCount: number }[],
    end: Math.max(positions[partition] ?? 0, upserted[partition] ?? 0),
    storedAtMs: storedAtMs[partition] ?? 0,
  }));
  for (const { partition, from, to, file } of snapshot.files.map(locate).sort((a, b) => a.from - b.from)) {
    const spans = contents[partition]?.spans;
    const last = spans?.at(-1);
    if (last && from <= last.to) {
      last.to = Math.max(last.to, to);
      last.byteCount += file.byteCount;
    } else spans?.push({ from, to, byteCount: file.byteCount });
  }
  return contents;
}
