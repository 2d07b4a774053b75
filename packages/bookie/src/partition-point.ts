/** Binary search: how many of `count` places are `before`, given that those all come first. */
export function partitionPoint(count: number, before: (at: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >>> 1;
    if (before(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
