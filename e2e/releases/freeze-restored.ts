// A standalone server in the middle of a restore, which has records that no other has.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { ask, readLog } from './expected.ts';
import { writeJson } from './folders.ts';
import { keep } from './keep.ts';
import { filesUnder, pack, unpack } from './packed-files.ts';
import type { Clients, Site } from './site.ts';

const TOPIC = 'orders';

/** It replaces whatever the site's standalone had. */
export async function freezeRestored(site: Site, folder: string): Promise<void> {
  const directory = site.directoryOf('standalone');
  const runOnce = async <T>(work: (clients: Clients) => Promise<T>) => {
    await site.start('standalone');
    return site.withClients('standalone', work).finally(() => site.stop('standalone'));
  };
  const publish = async ({ client }: Clients, value: string) => {
    await client.subscribe({ topic: TOPIC, subscription: 'holder' });
    await (await client.createProducer({ topic: TOPIC })).send({ value });
  };

  rmSync(directory, { recursive: true });
  await runOnce((clients) => publish(clients, 'in the backup'));
  const backup = join(directory, '..');
  pack(
    directory,
    filesUnder(directory).filter((path) => /^(ledgers|journal)\//.test(path)),
    backup,
  );
  await runOnce((clients) => publish(clients, 'lost'));
  for (const part of ['ledgers', 'journal']) rmSync(join(directory, part), { recursive: true });
  unpack(backup, directory);

  const expected = await runOnce(async (clients) => {
    await clients.admin.acceptRestore({});
    const { state, losses } = await ask(clients, 'getRestore', {});
    return {
      restore: { state, losses },
      topic: TOPIC,
      messages: await readLog(clients, { topic: TOPIC }, 1),
    };
  });
  assert.deepEqual(
    expected.messages.map(({ value }) => value),
    ['in the backup'],
  );
  await keep(site, 'standalone', folder);
  writeJson(join(folder, 'expected.json'), expected);
}
