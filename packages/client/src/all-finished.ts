/** Like `Promise.all`, but it rejects only once the others have finished too. */
export async function allFinished(work: readonly Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
