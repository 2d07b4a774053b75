/** The same items, starting at another one for each `turn`, so that none is always first. */
export function rotated<T>(items: readonly T[], turn: number): T[] {
  const first = turn % items.length;
  return [...items.slice(first), ...items.slice(0, first)];
}
