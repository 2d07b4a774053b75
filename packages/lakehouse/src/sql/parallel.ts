import pLimit from 'p-limit';

/** Like `map`. After a failure it starts no more, and it settles only when nothing is running. */
export async function inParallel<Item, Result>(
  items: readonly Item[],
  atOnce: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const failures: unknown[] = [];
  const results = await pLimit(atOnce).map(items, (item) =>
    failures.length > 0 ? undefined : work(item).catch((error: unknown) => void failures.push(error)),
  );
  if (failures.length > 0) throw failures[0];
  return results as Result[];
}
