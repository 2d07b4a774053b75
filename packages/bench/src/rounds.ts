import { rotated } from '@geminga/runtime';
import type { Lab } from './lab.ts';

/**
 * Gives every contender one turn in each round, and returns their results by round. The first round
 * warms them up and is not counted. The order rotates, so that none always follows the same other.
 */
export async function interleave<Name extends string, Result>(
  lab: Pick<Lab, 'settle'>,
  roundCount: number,
  contenders: Record<Name, () => Result | Promise<Result>>,
): Promise<Record<Name, Result[]>> {
  const names = Object.keys(contenders) as Name[];
  const results = Object.fromEntries(names.map((name) => [name, [] as Result[]])) as Record<Name, Result[]>;
  for (let round = 0; round <= roundCount; round++) {
    for (const name of rotated(names, round)) {
      await lab.settle();
      const result = await contenders[name]();
      if (round > 0) results[name].push(result);
    }
  }
  return results;
}
