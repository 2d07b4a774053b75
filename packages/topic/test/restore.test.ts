import { RestoredLedgers } from '@geminga/ledger';
import { reconcileTopic } from '../src/index.ts';
import { startEast } from './geo-world.ts';
import { publish, startWorld, subscribe, UNLOADING } from './world.ts';

/** Takes the topic up as a backup would have it whose state ledger has been replaced since. */
async function withoutState(world, topic) {
  const { metadata, bookies } = world.storage;
  await topic.close(UNLOADING);
  await world.bookie.deleteLedgers((await world.record()).stateLedgerIds);
  await (await RestoredLedgers.open(metadata, bookies)).reconcile();
  await reconcileTopic(topic.name, world.context, undefined);
  return world.open();
}

test('a delayed message still waits when the state ledger is gone', async () => {
  const world = await startWorld();
  const topic = await world.open();
  await publish(topic, [0], { deliverAtMs: world.clock.now() + 60_000 });
  await publish(topic, [1]);
  const sink = await subscribe(await withoutState(world, topic));
  expect(await sink.takeNumbers()).toEqual([1]);
  await world.pass(61_000);
  expect(await sink.takeNumbers()).toEqual([0]);
});

test('a peer whose cursor is gone is sent the log again, under the same id', async () => {
  const { world, topic } = await startEast();
  const before = await world.connect();
  await publish(topic, [0, 1]);
  await withoutState(world, topic);
  const after = await world.connect();
  expect(after).not.toBe(before);
  expect([after.numbers(), after.logId]).toEqual([[0, 1], before.logId]);
});
