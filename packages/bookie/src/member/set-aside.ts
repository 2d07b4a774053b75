import { join } from 'node:path';
import type { Logger } from '@geminga/runtime';
import { isStoreFile } from '../directories.ts';
import { isEpochFile } from './epochs.ts';
import type { Home } from './home.ts';
import { makeMark, marksAmong } from './marks.ts';

const ASIDE_PREFIX = 'set-aside-';
/** In the data directory while files are being renamed, so that half a store is never opened. */
const UNDER_WAY_PREFIX = 'setting-aside-';

/** Renames the bookie's files to `set-aside-N.NAME`, which leaves room for a new bookie. */
export async function setAside(home: Home, logger: Logger, reason: string): Promise<void> {
  const { disk, directories } = home;
  let highest = 0;
  for (const directory of directories) {
    for (const rest of marksAmong(await disk.list(directory), ASIDE_PREFIX)) {
      highest = Math.max(highest, Number.parseInt(rest, 10) || 0);
    }
  }
  const files = directories.map((directory) => join(directory, `${ASIDE_PREFIX}${highest + 1}.*`));
  logger.error(
    { files },
    `${reason}. The old files are kept as ${files.join(' and ')}, and this bookie joins under a new id`,
  );
  await makeMark(disk, home.dataDirectory, `${UNDER_WAY_PREFIX}${highest + 1}`);
  await finishSettingAside(home);
}

/** Does what is left, if a crash interrupted `setAside`. */
export async function finishSettingAside({ disk, directories, dataDirectory }: Home): Promise<void> {
  const [number] = marksAmong(await disk.list(dataDirectory), UNDER_WAY_PREFIX);
  if (number === undefined) return;
  // A killed process may have left the mark unsynced.
  await disk.syncDirectory(dataDirectory);
  for (const directory of directories) {
    for (const name of await disk.list(directory)) {
      if (!isStoreFile(name) && !isEpochFile(name)) continue;
      await disk.rename(join(directory, name), join(directory, `${ASIDE_PREFIX}${number}.${name}`));
    }
    await disk.syncDirectory(directory);
  }
  await disk.remove(join(dataDirectory, UNDER_WAY_PREFIX + number));
  await disk.syncDirectory(dataDirectory);
}
