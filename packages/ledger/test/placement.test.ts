import { append, specOf, startCluster } from './cluster.ts';

async function ensembles({ ledgers }, count, spec) {
  const drafts = await Promise.all(Array.from({ length: count }, () => ledgers.draft(spec)));
  return drafts.map(({ change }) => JSON.parse(String(change.operations[0].value)).fragments[0].bookies);
}

test('spreads over zones, and a replacement keeps the spread', async () => {
  const cluster = await startCluster(0);
  for (const zone of 'aaaabbcc') await cluster.addBookie({ zone });
  const zonesOf = (ids) =>
    ids
      .map((id) => cluster.directory.all().get(id)!.zone)
      .sort()
      .join('');
  expect(new Set((await ensembles(cluster, 50, specOf(3, 3, 2))).map(zonesOf))).toEqual(new Set(['abc']));

  for (let round = 0; round < 6; round++) {
    const writer = await cluster.create(3, 3, 3);
    const victim = (await cluster.ensembleOf(writer.ledgerId))[round % 3]!;
    await victim.kill();
    await append(writer);
    expect(zonesOf((await cluster.ensembleOf(writer.ledgerId)).map(({ id }) => id))).toBe('abc');
    await victim.register();
    await cluster.pass(5000);
  }
});

test('weighs free space, and passes over bookies that are away, full or draining', async () => {
  const cluster = await startCluster(5);
  const [small, large, away, full, draining] = cluster.bookies;
  await small!.register({ freeBytes: 1e9 });
  await large!.register({ freeBytes: 3e9 });
  await cluster.admin.decommission(draining!.id, 1);
  away!.isHealthy = false;
  cluster.directory.connect(away!.id);
  await full!.register({ writable: false });

  const chosen = (await ensembles(cluster, 1000, specOf(1, 1, 1))).flat();
  expect(new Set(chosen)).toEqual(new Set([small!.id, large!.id]));
  expect(chosen.filter((id) => id === large!.id).length / 1000).toBeCloseTo(0.75, 1);
});

test('with too few bookies it shrinks, then keeps one that is away, then leaves a vacancy', async () => {
  const cluster = await startCluster(3);
  await cluster.bookies[2]!.kill();
  const place = async (...quorums: [number, number, number]) =>
    (await ensembles(cluster, 1, specOf(...quorums)))[0].sort();
  expect(await place(3, 2, 2)).toEqual(['b0', 'b1']);
  expect(await place(3, 3, 2)).toEqual(['b0', 'b1', 'b2']);
  expect(await place(5, 4, 2)).toEqual(['', 'b0', 'b1', 'b2']);
  await cluster.create(3, 3, 2);
  expect(await cluster.keys('/repairs/')).toHaveLength(1);
});

test('full disks stop data below the ack quorum, and never stop acknowledgements', async () => {
  const { bookies, create, ledgers } = await startCluster(3);
  await bookies[0]!.register({ writable: false });
  await append(await create(3, 3, 2));
  await bookies[1]!.register({ writable: false });
  await expect(create(3, 3, 2)).rejects.toMatchObject({ code: 'StorageFull' });
  await expect(ledgers.draft({ ...specOf(3, 3, 2), kind: 'state' })).resolves.toBeDefined();
});
