import { describeWith } from '../../../../../e2e/support/tools.ts';
import { dayToText } from '../../../src/formats/names.ts';
import type { ObjectStore } from '../../../src/stores/api.ts';
import { openStore } from '../../../src/stores/open.ts';
import { type Readers, type ReadRequest, startReaders } from '../../support/readers.ts';
import { type LocalS3, startS3 } from '../../support/s3.ts';
import { temporaryStore } from '../../support/stores.ts';
import { DAY } from '../fixture.ts';
import { tellStory } from './story.ts';

describeWith('table-readers', 'hudi-rs', (python) => {
  let readers: Readers;
  beforeAll(() => void (readers = startReaders(python)));
  afterAll(() => readers.stop());

  function readEveryStage(store: ObjectStore, isPartitioned: boolean, s3?: ReadRequest['s3']): Promise<void> {
    const read = async (filter: ReadRequest['filter'] = []) => {
      const { rows } = await readers.read({ format: 'hudi', location: store.url, filter, ...(s3 && { s3 }) });
      return rows.sort((a, b) => Number(a._offset) - Number(b._offset));
    };
    return tellStory(store, isPartitioned, async (stage, rows) => {
      expect({ [stage]: await read() }).toEqual({ [stage]: rows });
      const ofOneDay = await read([['_publish_day', '=', dayToText(DAY + 1)]]);
      expect({ [stage]: ofOneDay }).toEqual({ [stage]: rows.filter((row) => row._publish_day === DAY + 1) });
    });
  }

  test.each([true, false])('reads exactly the rows at every stage, with isPartitioned %s', (isPartitioned) =>
    readEveryStage(temporaryStore(), isPartitioned),
  );

  describeWith('seaweedfs', 'on S3', () => {
    const { env } = process;
    let s3: LocalS3;
    beforeAll(async () => {
      s3 = await startS3();
      process.env = { ...env, ...s3.env };
    }, 60_000);
    afterAll(() => {
      process.env = env;
      return s3.stop();
    });

    test('reads exactly the rows at every stage', async () => {
      const store = await openStore(`s3://${s3.bucket}/hudi`);
      await readEveryStage(store, true, {
        endpoint: s3.endpoint,
        accessKeyId: s3.env.AWS_ACCESS_KEY_ID!,
        secretAccessKey: s3.env.AWS_SECRET_ACCESS_KEY!,
      });
    }, 120_000);
  });
});
