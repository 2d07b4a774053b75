import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Other threads may still be adding files. */
const REMOVAL = { recursive: true, force: true, maxRetries: 5, retryDelay: 10 };

/** A private directory that goes with the process, unless that is killed outright. */
export function temporaryDirectory(): string {
  // It is made last, so that no signal finds it without a listener.
  let directory: string | undefined = undefined;
  const remove = (): void => {
    if (directory !== undefined) rmSync(directory, REMOVAL);
  };
  process.once('exit', remove);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => {
      remove();
      // It has no listener now, so it ends the process at once, where an exit would wait for the query.
      process.kill(process.pid, signal);
    });
  }
  directory = mkdtempSync(join(realpathSync(tmpdir()), 'geminga-sql-'));
  return directory;
}
