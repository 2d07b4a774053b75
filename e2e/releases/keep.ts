import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { MEMBER_KEY_ID, memberKeyRecords } from '@geminga/metadata';
import { writeJson } from './folders.ts';
import { filesUnder, pack } from './packed-files.ts';
import type { Side, Site } from './site.ts';

/** The cluster's directory also has logs and etcd's own files. */
const STORED = { standalone: /./, cluster: /^(bookie-\d|s3)\// };

/** Writes what a side that is not running has stored into `folder`. */
export async function keep(site: Site, side: Side, folder: string): Promise<void> {
  const directory = site.directoryOf(side);
  mkdirSync(folder, { recursive: true });
  pack(
    directory,
    filesUnder(directory).filter((path) => STORED[side].test(path)),
    folder,
  );

  const { items } = await site.withMetadata(side, (store) => store.list('/'));
  const dump = {};
  for (const { key, value, leaseId } of items) {
    const text = Buffer.from(value).toString();
    if (leaseId !== undefined) continue;
    assert.equal(
      JSON.stringify((dump[key] = JSON.parse(text))),
      text,
      `${key} would not be put back as it is`,
    );
  }
  const memberKey = dump[memberKeyRecords.prefix + MEMBER_KEY_ID];
  if (memberKey) memberKey.key = Buffer.alloc(32).toString('base64');
  writeJson(join(folder, 'metadata.json'), dump);
}
