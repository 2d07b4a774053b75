/** A failover is over by then, and is not worth a line. */
const QUIET_MS = 2000;
const REPEAT_MS = 10_000;

/** Tells the person who is waiting why, once failures have gone on for a while. */
export function retryReporter(print: (line: string) => void = console.error): (error: Error) => void {
  let lastFailureAt = -Infinity;
  let reportAt = 0;
  return (error) => {
    const now = performance.now();
    if (now - lastFailureAt > REPEAT_MS) reportAt = now + QUIET_MS;
    lastFailureAt = now;
    if (now < reportAt) return;
    reportAt = now + REPEAT_MS;
    print(`Still trying: ${error.message}`);
  };
}
