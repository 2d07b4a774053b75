import { rename } from 'node:fs/promises';
import { ManualClock } from '@geminga/runtime/testing';
import { describeWith } from '../../../../../e2e/support/tools.ts';
import { openIceberg } from '../../../src/formats/iceberg/index.ts';
import type { ObjectStore } from '../../../src/stores/api.ts';
import { openStore } from '../../../src/stores/open.ts';
import { type Readers, type ReadRequest, startReaders } from '../../support/readers.ts';
import { type LocalS3, startS3 } from '../../support/s3.ts';
import { pathsIn, temporaryStore } from '../../support/stores.ts';
import { TABLE_ID, Writer } from '../fixture.ts';
import { serve, TestCatalog } from './catalog.ts';
import { type Stage, tellStory } from './story.ts';

const TIMEOUT_MS = 120_000;

describeWith('table-readers', 'pyiceberg', (python) => {
  let readers: Readers;
  let server: Awaited<ReturnType<typeof serve>>;
  let tableCount = 0;

  beforeAll(async () => {
    const catalog = new TestCatalog();
    server = await serve((call) => catalog.answer(call));
    readers = startReaders(python);
  });
  afterAll(() => Promise.all([readers.stop(), server.stop()]));

  function stageIn(
    store: ObjectStore,
    hasCatalog: boolean,
    isPartitioned = true,
    s3?: ReadRequest['s3'],
  ): Stage {
    const [clock, namespace, name] = [new ManualClock(), ['public', 'default'], `t${tableCount++}`];
    const table = openIceberg(
      { store, id: TABLE_ID, namespace, name, isPartitioned, clock },
      hasCatalog ? { url: `${server.origin}?warehouse=house` } : undefined,
    );
    const catalog = { uri: server.origin, table: [...namespace, name], properties: { warehouse: 'house' } };
    const request = {
      format: 'iceberg',
      location: store.url,
      s3,
      catalog: hasCatalog ? catalog : undefined,
    } as const;
    return { table, store, clock, isPartitioned, read: (filter) => readers.read({ ...request, filter }) };
  }

  test(
    'follows a table by its location, and after a move and a commit',
    async () => {
      const [here, there] = [temporaryStore(), temporaryStore('moved')];
      const before = stageIn(here, false);
      await tellStory(before);
      const [{ rows }, snapshot] = [await before.read(), await before.table.load()];
      await rename(here.directory, there.directory);
      const after = stageIn(there, false);
      expect(await after.table.load()).toEqual(snapshot);
      await new Writer(after.table, there, true).commit();
      await after.table.sweep();
      expect(new Set((await after.read()).rows)).toEqual(new Set(rows));
    },
    TIMEOUT_MS,
  );

  test(
    'follows a table that is not partitioned, through a catalog',
    () => tellStory(stageIn(temporaryStore(), true, false)),
    TIMEOUT_MS,
  );

  describeWith('seaweedfs', 'on S3', () => {
    const env = { ...process.env };
    let s3: LocalS3;

    beforeAll(async () => {
      s3 = await startS3();
      Object.assign(process.env, s3.env);
    }, TIMEOUT_MS);
    afterAll(async () => {
      process.env = env;
      await s3.stop();
    });

    test.each([
      ['by its location', false],
      ['through a catalog', true],
    ])(
      'follows a table %s',
      async (_, hasCatalog) => {
        const store = await openStore(`s3://${s3.bucket}/tables/${hasCatalog}`);
        const keys = {
          accessKeyId: s3.env.AWS_ACCESS_KEY_ID!,
          secretAccessKey: s3.env.AWS_SECRET_ACCESS_KEY!,
        };
        const stage = stageIn(store, hasCatalog, true, { endpoint: s3.endpoint, ...keys });
        await tellStory(stage);
        await stage.table.drop();
        expect([await stage.table.load(), await pathsIn(store)]).toEqual([undefined, []]);
      },
      TIMEOUT_MS,
    );
  });
});
