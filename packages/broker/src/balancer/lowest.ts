/** The first of the items whose ranks are lowest. Earlier ranks outweigh later ones. */
export function lowest<T>(items: Iterable<T>, ranksOf: (item: T) => readonly number[]): T | undefined {
  let best: { item: T; ranks: readonly number[] } | undefined;
  for (const item of items) {
    const ranks = ranksOf(item);
    const rival = best?.ranks;
    const at = ranks.findIndex((rank, index) => rank !== rival?.[index]);
    if (!rival || (ranks[at] ?? 0) < (rival[at] ?? 0)) best = { item, ranks };
  }
  return best?.item;
}
