import { existsSync, statSync } from 'node:fs';
import { Metrics, Report } from '@geminga/runtime';
import { SimulatedDisk } from '@geminga/runtime/testing';
import { findDevice } from '../src/block-device.ts';
import { deviceMetrics } from '../src/index.ts';
import { altered, KIB, Rig, runOf, SEGMENT_BYTES, turn } from './harness.ts';

async function scrape({ bookie }: Rig) {
  const report = new Report();
  await bookie.report(report);
  return (name, labels = {}) =>
    report.sumOf(name.startsWith('bookie_') ? name : `geminga_bookie_${name}`, labels);
}

test('entries and bytes are counted once they are stored or read, and refusals by their code', async () => {
  const rig = await Rig.start();
  await Promise.all([rig.append(1, 0, 3), rig.append(2, 0, 2)]);
  await rig.bookie.fence(2);
  await expect(rig.append(2, 2)).rejects.toMatchObject({ code: 'Fenced' });
  await rig.read(1, 1, 2);
  await rig.read(1, 7);

  const value = await scrape(rig);
  const entryBytes = runOf(1, 0).bytes.length;
  expect([value('written_entries_total'), value('bookie_WRITE_BYTES')]).toEqual([5, 5 * entryBytes]);
  expect([value('read_entries_total'), value('bookie_READ_BYTES')]).toEqual([2, 2 * entryBytes]);
  expect([value('add_duration_seconds_count'), value('read_duration_seconds_count')]).toEqual([2, 2]);
  // Both appends went in one group, and the fence in another.
  expect(value('journal_sync_duration_seconds_count')).toBe(2);
  expect(value('failed_requests_total', { operation: 'add', code: 'Fenced' })).toBe(1);
  expect(value('failed_requests_total')).toBe(1);
});

test('a slow disk shows while it hangs, and in the sync time and the wait behind it afterwards', async () => {
  const disk = new SimulatedDisk();
  let hold = Promise.resolve();
  const open = async (path, options) => {
    const file = await disk.open(path, options);
    const write = file.write.bind(file);
    return Object.assign(file, { write: async (buffers, at) => (await hold, write(buffers, at)) });
  };
  const rig = await Rig.start({ disk: altered(disk, { open }) }, disk);
  await rig.append(1, 0);
  rig.clock.advance(100);

  let release;
  hold = new Promise((resolve) => (release = resolve));
  const appends = [rig.append(1, 1)];
  await turn();
  rig.clock.advance(30);
  appends.push(rig.append(1, 2), rig.append(2, 0));
  rig.clock.advance(40);
  const during = await scrape(rig);
  expect(during('journal_busy_seconds_total')).toBe(0.07);
  expect(during('bookie_journal_JOURNAL_QUEUE_SIZE')).toBe(2);
  expect(during('journal_queued_bytes')).toBeGreaterThan(300);

  release();
  await Promise.all(appends);
  rig.clock.advance(20);
  const after = await scrape(rig);
  const syncsWithin = (le) => after('journal_sync_duration_seconds_bucket', { le });
  expect([syncsWithin('0.05'), syncsWithin('0.1')]).toEqual([2, 3]);
  expect(after('journal_sync_duration_seconds_sum')).toBe(0.07);
  expect(after('add_duration_seconds_sum')).toBe(0.15);
  expect([after('journal_busy_seconds_total'), after('journal_queued_bytes')]).toEqual([0.07, 0]);
});

test('a disk that another program fills is seen within a second, and so is its recovery', async () => {
  const rig = await Rig.start({}, new SimulatedDisk({ capacityBytes: 1024 * KIB }));
  const standing = async () => {
    await rig.rest(1);
    const value = await scrape(rig);
    const [capacity, free, reserve] = ['capacity', 'free', 'reserve'].map((figure) =>
      value(`disk_${figure}_bytes`, { directory: 'data' }),
    );
    expect(free).toBe(rig.bookie.status().freeBytes);
    const [status, full] = [value('bookie_SERVER_STATUS'), value('disk_full')];
    const refused = value('failed_requests_total', { code: 'StorageFull' });
    return { capacity, hasRoom: free! > reserve!, status, full, refused };
  };
  expect(await standing()).toEqual({ capacity: 1024 * KIB, hasRoom: true, status: 1, full: 0, refused: 0 });
  rig.disk.capacityBytes = 256 * KIB;
  expect(await standing()).toEqual({ capacity: 256 * KIB, hasRoom: false, status: 0, full: 1, refused: 0 });
  await expect(rig.append(1, 0)).rejects.toMatchObject({ code: 'StorageFull' });
  rig.disk.capacityBytes = 1024 * KIB;
  expect(await standing()).toEqual({ capacity: 1024 * KIB, hasRoom: true, status: 1, full: 0, refused: 1 });
});

test('entries are followed from the journal to the data directory, and through their deletion', async () => {
  const rig = await Rig.start({ journalBytesMax: 2 * SEGMENT_BYTES });
  await rig.fill([1, 2, 3], 12, 5000);
  const before = await scrape(rig);
  const written = before('bookie_WRITE_BYTES')!;
  expect(before('journal_size_bytes')).toBeGreaterThan(before('journal_budget_bytes')!);
  expect(before('disk_live_bytes', { directory: 'journal' })).toBe(written);
  expect([before('bookie_ledgers_count'), before('moved_bytes_total')]).toEqual([3, 0]);

  await rig.rest(1);
  const moved = await scrape(rig);
  expect(moved('journal_size_bytes')).toBeLessThanOrEqual(moved('journal_budget_bytes')!);
  expect(moved('disk_used_bytes', { directory: 'data' })).toBeGreaterThan(0);
  expect(moved('moved_bytes_total')).toBeGreaterThanOrEqual(moved('disk_used_bytes', { directory: 'data' })!);
  expect([moved('disk_live_bytes'), moved('bookie_ledgers_count')]).toEqual([written, 3]);
  expect(moved('disk_used_bytes')).toBe(rig.bookie.status().usedBytes);

  await rig.bookie.deleteLedgers([1, 2, 9]);
  await rig.append(4, 0, 12, 5000);
  const deleted = await scrape(rig);
  expect([deleted('disk_live_bytes'), deleted('bookie_ledgers_count')]).toEqual([(2 * written) / 3, 2]);
});

test('the ledgers of a large bookie are counted over several turns', async () => {
  const rig = await Rig.start({ segmentBytes: 1024 * KIB });
  await Promise.all(Array.from({ length: 5000 }, (_, ledgerId) => rig.append(ledgerId, 0, 1, 1)));
  const scraping = scrape(rig);
  expect(await Promise.race([scraping, turn().then(() => 'a turn')])).toBe('a turn');
  expect((await scraping)('bookie_ledgers_count')).toBe(5000);
});

test('the scrubber shows its work, and the damage that it finds', async () => {
  const rig = await Rig.start({ scrubIntervalMs: 10_000, scrubBytesPerSecond: 2 ** 40 });
  await rig.fill([1], 14, 5000);
  const fresh = await scrape(rig);
  expect([fresh('last_scrub_timestamp_seconds'), fresh('damage_total')]).toEqual([undefined, 0]);

  const { path, position } = rig.locate(1, 2, 5000);
  rig.disk.rotBit(path, position);
  await rig.rest(10);
  const value = await scrape(rig);
  expect(value('last_scrub_timestamp_seconds')).toBe(rig.clock.now() / 1000);
  expect(value('scrubbed_bytes_total')).toBeGreaterThan(14 * 5000);
  expect(value('damage_total')).toBeGreaterThan(0);
  expect(value('damaged_files')).toBe(1);
});

describe('the device behind a directory', () => {
  const NAME = 'geminga_bookie_disk_io_time_seconds_total';

  test('is found by its number, also by a wide one', () => {
    const stats = [
      '   8       0 sda 1 2 3 4 5 6 7 8 9 1000 11',
      '   8       1 sda1 1 2 3 4 5 6 7 8 9 900 11 12 13 14 15 16 17',
      ' 259     300 nvme9n1 1 2 3 4 5 6 7 8 9 77 11',
    ].join('\n');
    expect(findDevice(stats, 0x801n)).toEqual({ device: 'sda1', ioTimeMs: 900 });
    expect(findDevice(stats, 0x11_032cn)).toEqual({ device: 'nvme9n1', ioTimeMs: 77 });
    expect(findDevice(stats, 0x2an)).toBeUndefined();
  });

  test('is reported where Linux has one, and left out where it has none', async () => {
    const { dev } = statSync('.');
    const hasDevice = existsSync(
      `/sys/dev/block/${(dev >> 8) & 0xfff}:${(dev & 0xff) | ((dev >> 12) & ~0xff)}`,
    );
    const metrics = new Metrics();
    metrics.register(await deviceMetrics({ dataDirectory: '.', journalDirectory: '/proc' }));
    const report = await metrics.collect();
    expect(report.sumOf(NAME, { directory: 'data' }) !== undefined).toBe(hasDevice);
    expect([report.families.has(NAME), report.sumOf(NAME, { directory: 'journal' })]).toEqual([
      true,
      undefined,
    ]);
  });
});
