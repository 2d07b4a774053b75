import { runChecksumOf, unpackRun } from '@geminga/protocol';
import { publish, readAll, startWorld, subscribe, UNLOADING } from './world.ts';

const refusalOf = (name) => ({
  code: 'UnsupportedFormat',
  message: expect.stringContaining(`${name} has format version 2`),
});

test('a topic whose state ledger has a newer format is refused by name, and keeps that ledger', async () => {
  const world = await startWorld();
  world.calls.before = (method, request) => {
    if (method !== 'append' || request.kind !== 'state') return;
    for (const entry of unpackRun(request.run)) entry[0] = 2;
    request.checksum = runChecksumOf(request.run);
  };
  const topic = await world.open();
  await subscribe(topic);
  await topic.close(UNLOADING);

  const { stateLedgerIds } = await world.record();
  await expect(world.open()).rejects.toMatchObject(refusalOf(`state ledger ${stateLedgerIds[0]}`));
  expect(await world.record()).toMatchObject({ stateLedgerIds });
});

// These versions also stand for the layout of the entries in the ledgers that they name.
test.each(['/topics/', '/links/', '/ledgers/'])('so is one with a newer record under %s', async (prefix) => {
  const world = await startWorld({
    ledgerBytesMax: 1,
    policies: { retention: { timeSeconds: -1, sizeBytes: -1 } },
  });
  const topic = await world.open();
  for (const number of [1, 2, 3]) await publish(topic, [number]);
  await topic.close(UNLOADING);

  const { metadata } = world.storage;
  const { key, value, revision } = (await metadata.list(prefix)).items.at(prefix === '/ledgers/' ? -1 : 0)!;
  const newer = Buffer.from(Buffer.from(value).toString().replace('"format":1', '"format":2'));
  await metadata.compareAndSwap(key, revision, newer);
  const reopened = await world.restart();
  const reading = reopened
    .open()
    .then((again) => (prefix === '/ledgers/' ? again.lastMessage() : readAll(again)));
  await expect(reading).rejects.toMatchObject(refusalOf(key));
  expect(Buffer.from((await reopened.storage.metadata.get(key))!.value)).toEqual(newer);
});
