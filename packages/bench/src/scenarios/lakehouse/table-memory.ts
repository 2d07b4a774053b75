import { Lab } from '../../lab.ts';
import { ORDER_BYTES, orderRows, type TypedRows } from '../../load/typed-rows.ts';
import { formatNumber } from '../../report/markdown.ts';
import type { Row } from '../../report/row.ts';
import { inMb, MB, type Plan, type Scenario } from '../scenario.ts';
import { FULL_BATCH, scaledRows, TypedTopic } from './typed-topic.ts';

const SMALL_ROW_COUNT = 1_500_000;
const GROWTH = 4;
/** Peaks differ from run to run, with the moments at which garbage is collected. */
const RATIO_MAX = 1.2;

type PeakBytes = Record<'offloading' | 'replaying', number>;

export const tableMemory: Scenario = async (lab, plan) => {
  const rowCount = scaledRows(SMALL_ROW_COUNT, plan);
  const orders = orderRows('AVRO', FULL_BATCH, rowCount);
  const small = await peaksOf(lab.own(new Lab(lab.root)), plan, orders, rowCount);
  const large = await peaksOf(lab.own(new Lab(lab.root)), plan, orders, GROWTH * rowCount);
  const sizeOf = (count: number): string => `${formatNumber((count * ORDER_BYTES) / MB)} MB`;
  const rowOf = (work: keyof PeakBytes): Row => ({
    name: `Peak resident, ${work} ${sizeOf(GROWTH * rowCount)}`,
    ...inMb(large[work]),
    baseline: { name: `for ${sizeOf(rowCount)}`, figure: inMb(small[work]).figure },
    target: { bound: 'at most', limit: RATIO_MAX, relative: true },
  });
  return { rows: [rowOf('offloading'), rowOf('replaying')], notes: [] };
};

/** Each is the peak of a process that does nothing else. */
async function peaksOf(lab: Lab, plan: Plan, orders: TypedRows, rowCount: number): Promise<PeakBytes> {
  const topic = await TypedTopic.start(lab, plan, orders);
  await topic.fill(rowCount);
  await topic.restart();
  await topic.leaveBookies();
  await topic.settle();
  const offloading = topic.server.process.peakResidentBytes;
  await topic.checkTable();
  await topic.restart();
  await topic.replayCold();
  const replaying = topic.server.process.peakResidentBytes;
  await lab.close();
  return { offloading, replaying };
}
