import { admitEntry, packRun, sliceRun, unpackRun, writeEntryHeader } from '@geminga/protocol';
import { fuzz, FUZZ_TIMEOUT_MS, type FuzzTarget, mutateJson } from '@geminga/runtime/testing';
import { contentsOf, thinBatch } from '../src/compaction/contents.ts';
import {
  decodePage,
  decodeSummary,
  encodePage,
  encodeSummary,
  summaryStartOf,
} from '../src/compaction/format.ts';
import { Sources } from '../src/compaction/sources.ts';
import { Cursor } from '../src/cursor/cursor.ts';
import { decodeStateRecord, encodeStateRecord } from '../src/cursor/state-codec.ts';
import { StateLog } from '../src/cursor/state-log.ts';
import { DueQueue, packDue } from '../src/derived/due-queue.ts';
import { labelOfCursor } from '../src/geo/subscriptions/saved-set.ts';
import { Block, BlockBuilder } from '../src/log/block.ts';
import { decodeKept, encodeKept } from '../src/tiering/kept-items.ts';
import { batch, chunks, pairs, single } from './compaction-entries.ts';
import { groupOf, openInlet, startEast } from './geo-world.ts';
import { entryOf, range } from './world.ts';

/* The ledgers' checksums are the link's and the bookie's, so these are as if those had been repaired. */

const LINK = {
  ledgerId: 1,
  firstOffset: 0,
  firstMessageIndex: 0,
  entryCount: 0,
  messageCount: 0,
  byteCount: 0,
  lastTimeMs: 0,
};
const ITEMS = [
  { offset: 3, messageCount: 1, kept: undefined, entry: single(['a', '1']) },
  { offset: 9, messageCount: 2, kept: Uint8Array.of(2), entry: batch(pairs('a=2 b=3')) },
];
const SUMMARY = {
  lastOffsets: [9, 20],
  sources: [{ ledgerId: 1, firstOffset: 0, entryCount: 21 }],
  lastMessage: { ledgerId: 1, entryId: 20, batchSize: 2 },
  unfinished: [{ id: 'u', offsets: [4, 5] }],
};

function stateRecord() {
  const cursor = new Cursor();
  cursor.ack(0, 5);
  cursor.ack(9, 300);
  cursor.ackPart(6, Uint8Array.of(5));
  cursor.countRedeliveries([7, 8]);
  const replica = { life: 9, copyOf: 0, isUsed: true };
  cursor.details = { properties: { a: 'b' }, idleSinceMs: 5, seekCount: 1, replica };
  const digest = {
    replayFrom: 4,
    marks: [{ producerName: 'p', sequenceId: 2n ** 60n, timeMs: 7 }],
    delays: [packDue(range(0, 4).map((offset) => ({ offset, dueMs: 1000 - offset })))],
    origins: [{ cluster: 'west', logId: 7, ledgerId: 1, entryId: 2 }],
  };
  const cursors = new Map([
    ['s', cursor.all()],
    ['\u0002["s","start"]', new Cursor().all()],
  ]);
  return Buffer.from(encodeStateRecord({ deleted: ['old'], cursors, digest }));
}

function loadState(bytes) {
  const { cursors, digest } = decodeStateRecord(bytes);
  for (const [name, acks] of cursors) {
    const cursor = new Cursor();
    cursor.apply(acks);
    labelOfCursor(name)?.at(1);
    encodeStateRecord({ deleted: [], cursors: new Map([[name, cursor.all()]]), digest });
  }
  const queue = new DueQueue();
  for (const run of digest?.delays ?? []) queue.addPacked(run);
  queue.takeUntil(998);
  return queue.pack();
}

function blockBytes() {
  const builder = new BlockBuilder(0);
  for (const { entry } of ITEMS) builder.add(entry, admitEntry(entry));
  return builder.finish(LINK, 5).block.run.bytes;
}

function repairEntry(entry: Buffer) {
  if (entry.length >= 10) writeEntryHeader(entry, 0, entry.length, entry.readUInt32BE(6));
}

const TARGETS: FuzzTarget[] = [
  {
    name: 'runs and blocks',
    samples: [blockBytes()],
    parse(bytes) {
      const run = { firstEntryId: 0, count: 2, bytes };
      const block = new Block(LINK, run);
      return [block.stampedAt(0), block.stampedAt(1), block.linkEndingHere(), unpackRun(sliceRun(run, 1, 1))];
    },
  },
  { name: 'state records', samples: [stateRecord()], inputCount: 3000, parse: loadState },
  {
    name: 'the state ledger',
    samples: [packRun(0, [Buffer.of(1, 0, 10), Buffer.of(1, 1, 1, 97)]).bytes],
    inputCount: 500,
    async parse(bytes) {
      const readFrom = () => Promise.resolve({ firstEntryId: 0, count: 2, bytes });
      const ledgers = {
        recover: () => Promise.resolve({ reader: { ledgerId: 1 }, readFrom, lastEntryId: 1 }),
      };
      const [, records] = await StateLog.recover(
        { ledgers } as never,
        { record: { stateLedgerIds: [1] } } as never,
      );
      return records.map(loadState);
    },
  },
  {
    name: "a compacted ledger's pages",
    samples: [encodePage(ITEMS)],
    parse: (page) => encodePage(decodePage(page)),
  },
  {
    name: "a compacted ledger's summary",
    samples: [Buffer.from(JSON.stringify(SUMMARY))],
    mutate: mutateJson,
    parse(json) {
      const part = Buffer.concat([encodeSummary(SUMMARY)[0]!.subarray(0, 5), json]).subarray(
        0,
        5 * json.length,
      );
      const { sources, lastOffsets, unfinished } = (summaryStartOf(part), decodeSummary([part]));
      return [
        new Sources(sources).idBefore(9),
        lastOffsets.length,
        unfinished.map(({ offsets }) => offsets.length),
      ];
    },
  },
  {
    name: "an upsert table's items",
    samples: [Buffer.concat(ITEMS.map((item) => encodeKept({ ...item, ledgerId: 1, entryId: item.offset })))],
    parse: decodeKept,
  },
  {
    name: 'entries under compaction',
    samples: [
      ...['none', 'lz4', 'zstd'].map((compression) => batch(pairs('a=1 b=2 a=3'), { compression })),
      single(['a', null], { encrypted: true }),
      chunks('k', 'u', 2)[0]!,
    ],
    inputCount: 2000,
    // Whatever an entry holds, compaction goes on.
    isRefusal: () => false,
    async parse(entry) {
      repairEntry(entry);
      const item = { entry, kept: undefined as Uint8Array | undefined };
      const contents = await contentsOf(item);
      const thinned = contents.kind === 'batch' && (await thinBatch(item, contents, (index) => index !== 0));
      if (!thinned || !thinned.kept) return;
      expect((await contentsOf(thinned)).kind).toBe('batch');
    },
  },
];

test.each(TARGETS)('$name', fuzz, FUZZ_TIMEOUT_MS);

test(
  'groups from another cluster',
  async () => {
    const { topic } = await startEast({ segmentBytes: 16 << 20, ledgerBytesMax: 1 << 30 });
    let ledgerId = 0;
    await fuzz({
      name: 'groups from another cluster',
      samples: [groupOf([0, 1, 200], (number) => entryOf(number, { key: 'k', batchSize: number % 3 }))],
      inputCount: 500,
      async parse(group) {
        const { inlet } = openInlet(topic);
        try {
          inlet.receive(++ledgerId, group);
        } finally {
          await inlet.close();
        }
      },
    });
  },
  FUZZ_TIMEOUT_MS,
);
