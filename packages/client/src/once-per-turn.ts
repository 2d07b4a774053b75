/** Returns a function that has `task` run at the end of this turn, so that all of a turn's work leaves together. */
export function oncePerTurn(task: () => void): () => void {
  let immediate: NodeJS.Immediate | undefined;
  return () => {
    immediate ??= setImmediate(() => {
      immediate = undefined;
      task();
    });
  };
}
