/** The `count` admitted positions with the greatest values, the greatest first. Ties go to the greater id. */
export function greatest(
  count: number,
  values: readonly number[],
  ids: readonly string[],
  admits: (at: number) => boolean,
): number[] {
  if (count <= 0) return [];
  const order = (a: number, b: number): number => values[b]! - values[a]! || (ids[b]! > ids[a]! ? 1 : -1);
  let [best, least] = [[] as number[], -1];
  for (let at = 0; at < ids.length; at++) {
    if ((least >= 0 && order(at, least) > 0) || !admits(at)) continue;
    // Sorting a few at a time is many times cheaper than sorting all.
    if (best.push(at) < 2 * count) continue;
    best = best.sort(order).slice(0, count);
    least = best.at(-1)!;
  }
  return best.sort(order).slice(0, count);
}
