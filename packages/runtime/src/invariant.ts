/** Throws when our own logic is broken. Never use it on what came from outside the process. */
export function invariant(condition: unknown, expectation: string): asserts condition {
  if (!condition) throw new Error(`invariant broken: ${expectation}`);
}
