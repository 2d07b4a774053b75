import {
  fuzz,
  FUZZ_TIMEOUT_MS,
  type FuzzTarget,
  mutateBytes,
  mutateJson,
  SimulatedDisk,
} from '@geminga/runtime/testing';
import { GemingaError } from '@geminga/protocol';
import { crc32c } from '@node-rs/crc32';
import { findDevice } from '../src/block-device.ts';
import { unwrap, wrap } from '../src/envelope.ts';
import { readAnswers, writeAnswer } from '../src/link/answers.ts';
import { readCalls, writeCall } from '../src/link/calls.ts';
import { FrameReader, FrameWriter, LIMITS } from '../src/link/frames.ts';
import { readHello, readWelcome, writeHello, writeWelcome } from '../src/link/handshake.ts';
import { BLOCK_BYTES } from '../src/segment-format.ts';
import { KIB, Rig, runOf } from './harness.ts';

function link(name, limits, read, write): FuzzTarget {
  const frames = new FrameWriter();
  write(frames);
  return {
    name: `the link's ${name}`,
    samples: [Buffer.concat(frames.take())],
    claimedBytesMax: limits.headerBytesMax + limits.payloadBytesMax,
    repair(frame) {
      if (frame.length < 16) return;
      const headerBytes = Math.max(0, frame.length - 16 - frame.readUInt32LE(4));
      frame.writeUInt32LE(headerBytes, 0);
      frame.writeUInt32LE(crc32c(frame.subarray(16, 16 + headerBytes)), 8);
      frame.writeUInt32LE(crc32c(frame.subarray(0, 12)), 12);
    },
    parse(bytes) {
      const found: unknown[] = [];
      const reader = new FrameReader((frame) => found.push(read(frame)));
      reader.limits = limits;
      reader.push(bytes);
      if (found.length === 0) throw new GemingaError('Malformed', 'the frame has not ended');
      return found[0];
    },
  };
}

const greeting = { version: 3, bookieId: 'b', nonce: 'n', proof: 'p' };
const LINK = [
  link('hello', LIMITS.handshake, readHello, (frames) => writeHello(frames, greeting)),
  link('welcome', LIMITS.handshake, readWelcome, (frames) => writeWelcome(frames, greeting)),
  link('calls', LIMITS.calls, readCalls, (frames) => {
    const append = { ledgerId: 1, run: runOf(1, 0, 2, 5), lastAddConfirmed: -1, kind: 'data' } as const;
    const read = { ledgerId: 1, firstEntryId: 0, lastEntryId: 9, bytesMax: 1000, fence: true };
    writeCall(frames, 1, { verb: 'append', request: append });
    writeCall(frames, 2, { verb: 'read', request: read });
    writeCall(frames, 3, { verb: 'holdings', ledgerIds: [1, 300] });
  }),
  link('answers', LIMITS.answers, readAnswers, (frames) => {
    const answers = [undefined, 'absent', runOf(1, 0, 2, 5), 7, [[[0, 4]]], new GemingaError('Fenced', 'f')];
    answers.forEach((answer, id) => writeAnswer(frames, id, answer as never));
  }),
];

test.each(LINK)('$name', fuzz, FUZZ_TIMEOUT_MS);

describe('a bookie with one file changed', () => {
  const [LEDGERS, ENTRIES] = [[1, 2], 6];
  const OPTIONS = { segmentBytes: 24 * KIB };
  const files = new Map<string, Buffer>();

  beforeAll(async () => {
    const rig = await Rig.start(OPTIONS);
    await rig.fill(LEDGERS, ENTRIES, 20);
    await rig.bookie.fence(2);
    await rig.bookie.close();
    for (const path of rig.disk.paths()) files.set(path, rig.disk.readFile(path));
  });

  /** What it says of each entry. */
  async function startWith(changed: Record<string, Buffer>) {
    const disk = new SimulatedDisk();
    for (const [path, bytes] of files) {
      await disk.makeDirectory(path.slice(0, path.lastIndexOf('/')));
      const file = await disk.open(path, { create: true });
      await file.write([changed[path] ?? bytes], 0);
      await file.close();
    }
    const rig = await Rig.start(OPTIONS, disk);
    const verdicts: string[] = [];
    for (const ledgerId of LEDGERS)
      for (let entryId = 0; entryId < ENTRIES; entryId++)
        verdicts.push(await rig.probe(ledgerId, entryId, 20));
    await rig.bookie.close();
    const untyped = verdicts.filter(
      (verdict) => !/^[A-Za-z]+$/.test(verdict ?? '') || verdict === 'Internal',
    );
    if (untyped.length + rig.fatal.length > 0) throw new Error(`it fails with ${untyped} ${rig.fatal}`);
    return verdicts;
  }

  const isFaithful = (verdicts: string[]) => !verdicts.includes('wrong') && !verdicts.includes('absent');

  /** Where the headers, the groups' directories and the indexes begin. */
  function placesIn(segment: Buffer) {
    const blocks = Array.from({ length: segment.length / BLOCK_BYTES }, (_, at) => at * BLOCK_BYTES);
    return [...blocks.filter((at) => segment.readUInt32LE(at) !== 0), Math.max(0, segment.indexOf('GMIX'))];
  }

  function repairSegment(segment: Buffer) {
    for (const at of placesIn(segment)) {
      const isEnvelope = segment.toString('latin1', at, at + 2) === 'GM';
      const isGroup = segment.readUInt32LE(at + 20) === at;
      const end = isEnvelope
        ? at + 16 + segment.readUInt32LE(at + 12)
        : at + 28 + 40 * segment.readUInt32LE(at + 24);
      if (isEnvelope) segment.writeUInt32LE(crc32c(segment.subarray(at + 8, end)), at + 4);
      else if (isGroup) segment.writeUInt32LE(crc32c(segment.subarray(at + 4, end)), at);
    }
  }

  test(
    'journal segments and their indexes',
    async () => {
      const paths = [...files.keys()].filter(
        (path) => files.get(path)!.includes('GMSG') && placesIn(files.get(path)!).length > 2,
      );
      expect(paths.map((path) => files.get(path)!.includes('GMIX'))).toContain(true);
      await fuzz({
        name: 'journal segments and their indexes',
        samples: paths.map((path) => files.get(path)!),
        inputCount: 150,
        mutate(segment, random) {
          const [copy, at] = [Buffer.from(segment), random.pick(placesIn(segment))];
          mutateBytes(copy.subarray(at, at + 120), random).copy(copy, at, 0, 120);
          return copy;
        },
        repair: repairSegment,
        parse: (segment, sampleAt) => startWith({ [paths[sampleAt]!]: segment }),
        isFaithful,
      });
    },
    FUZZ_TIMEOUT_MS,
  );

  test(
    'the manifest',
    async () => {
      const both = (bytes) => startWith({ '/data/manifest.0': bytes, '/data/manifest.1': bytes });
      const body = unwrap('GMMF', files.get('/data/manifest.0')!, '')!;
      const whole = { samples: [wrap('GMMF', body)], inputCount: 30, isSealed: true, isFaithful };
      await fuzz({
        name: 'a copy of the manifest',
        ...whole,
        parse: (bytes) => startWith({ '/data/manifest.0': bytes }),
      });
      await fuzz({
        name: "the manifest's contents",
        samples: [body],
        inputCount: 100,
        mutate: mutateJson,
        parse: (json) => both(wrap('GMMF', json)),
      });
    },
    FUZZ_TIMEOUT_MS,
  );
});

test(
  "Linux's counters of block devices",
  () =>
    fuzz({
      name: '/proc/diskstats',
      samples: [
        Buffer.from(
          '   8       0 sda 1 2 3 4 5 6 7 8 9 1000 11\n   8       1 sda1 1 2 3 4 5 6 7 8 9 900 11\n',
        ),
      ],
      inputCount: 200,
      parse: (text) => expect(Number.isFinite(findDevice(text.toString(), 0x801n)?.ioTimeMs ?? 0)).toBe(true),
    }),
  FUZZ_TIMEOUT_MS,
);
