import { silentLogger } from '@geminga/runtime';
import {
  fuzz,
  FUZZ_TIMEOUT_MS,
  type FuzzTarget,
  ManualClock,
  mutateBytes,
  mutateJson,
  SimulatedDisk,
} from '@geminga/runtime/testing';
import { crc32c } from '@node-rs/crc32';
import { encodeHeader, encodeRecord, HEADER_BYTES } from '../src/embedded/log-format.ts';
import { parseEtcdUrl } from '../src/etcd/url.ts';
import { EmbeddedStore, RecordKind } from '../src/index.ts';

const itemOf = (key, value, revision = 1) => ({
  key,
  value,
  revision,
  createRevision: revision,
  leaseId: undefined,
});

const records = Buffer.concat([
  encodeRecord({ kind: 'put', item: itemOf('/a', Buffer.from('one')) }),
  encodeRecord({ kind: 'put', item: itemOf('/b', Buffer.from('two'), 2) }),
  encodeRecord({ kind: 'delete', key: '/a', revision: 3 }),
]);
const header = encodeHeader({ committedBytes: HEADER_BYTES + records.length, revision: 3 });

const TARGETS: FuzzTarget[] = [
  {
    name: 'the embedded log',
    samples: [Buffer.concat([header, records])],
    inputCount: 400,
    mutate(log, random) {
      if (random.chance(0.8)) return Buffer.concat([header, mutateBytes(records, random)]);
      const copy = Buffer.from(log);
      mutateBytes(copy.subarray(0, 28), random).copy(copy);
      return copy.subarray(0, random.chance(0.1) ? random.integer(0, copy.length) : undefined);
    },
    repair(log) {
      if (log.length < HEADER_BYTES) return;
      log.writeUInt32BE(crc32c(log.subarray(0, HEADER_BYTES - 4)), HEADER_BYTES - 4);
      for (let at = HEADER_BYTES, end; at + 29 <= log.length; at = end) {
        end = at + 29 + log.readUInt32BE(at + 5) + log.readUInt32BE(at + 9);
        log.writeUInt32BE(crc32c(log.subarray(at + 4, end)), at);
      }
    },
    async parse(log) {
      const disk = new SimulatedDisk();
      await disk.makeDirectory('/m');
      await (await disk.open('/m/metadata.log', { create: true })).write([log], 0);
      const world = { disk, clock: new ManualClock(), logger: silentLogger, onFatal: () => undefined };
      const store = await EmbeddedStore.open({ ...world, directory: '/m' });
      const { items } = await store.list('/');
      await store.transact([], [{ kind: 'put', key: '/c', value: Buffer.from('three') }]);
      await store.close();
      return items;
    },
  },
  {
    name: 'metadata records',
    samples: [Buffer.from('{"format":1,"ledgers":[1,2],"policies":{"a":true}}')],
    mutate: mutateJson,
    parse: (value) => new RecordKind('things', 1).decode(itemOf('/things/a', value)),
  },
  {
    name: "etcd's URLs",
    samples: [Buffer.from('etcds://a.example:2379,[::1]:2379/some/prefix')],
    parse: (text) => parseEtcdUrl(text.toString()),
  },
];

test.each(TARGETS)('$name', fuzz, FUZZ_TIMEOUT_MS);
