import { avro, schemas } from '@geminga/client/schema';
import { ManualClock } from '@geminga/runtime/testing';
import { bundle } from '../../../../scripts/bundle.js';
import { messageOf, sealed } from '../fuzz/samples.ts';
import { refusal, until } from './support.ts';

test('a job that takes too long ends its thread, and the next has a new one', async () => {
  // A thread cannot run the source.
  const path = await bundle(
    'packages/broker/src/payloads/thread.ts',
    '../packages/broker/dist/payload-thread',
  );
  const clock = new ManualClock();
  const jobs = new (await import(path)).ThreadJobs(clock);
  const { info } = avro({ type: 'array', items: { type: 'record', name: 'R', fields: [] } });
  const entry = sealed([messageOf({ value: Buffer.of(0xfe, 0xff, 0x7f, 0) })]);
  const entries = Array.from({ length: 200 }, (_, offset) => ({
    offset,
    ledgerId: 1,
    entryId: offset,
    entry,
  }));
  let failure;
  jobs
    .show({
      from: { offset: 0, index: 0 },
      isBackwards: false,
      entries,
      size: 200,
      schemas: new Map([[0, info]]),
    })
    .catch((error) => (failure = error));
  const next = jobs.encode({ schema: schemas.int8.info, text: '7' });
  await until(() => {
    if (!failure) clock.advance(5000);
    return failure;
  });
  expect(failure).toMatchObject(refusal('Timeout', 'more than 5 s'));
  expect([...(await next).value]).toEqual([7]);
  await expect(jobs.encode({ schema: schemas.int8.info, text: '700' })).rejects.toMatchObject(
    refusal('InvalidArgument', '700'),
  );
  clock.advance(30_000);
});
