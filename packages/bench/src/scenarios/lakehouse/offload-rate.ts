import { Lab } from '../../lab.ts';
import { orderRows } from '../../load/typed-rows.ts';
import { formatNumber } from '../../report/markdown.ts';
import type { Row } from '../../report/row.ts';
import { interleave } from '../../rounds.ts';
import { figuresOf, measure, type Turn } from '../contender.ts';
import type { Scenario } from '../scenario.ts';
import { formatOf, FULL_BATCH, scaledRows, TypedTopic } from './typed-topic.ts';

const LOADS = [
  { name: 'batched Avro', type: 'AVRO', batchSize: FULL_BATCH, rowCount: 800_000 },
  { name: 'unbatched Avro', type: 'AVRO', batchSize: 1, rowCount: 250_000 },
  { name: 'batched JSON', type: 'JSON', batchSize: 250, rowCount: 200_000 },
] as const;

/** The whole server, bookie and all, has one core while it turns a backlog into a table. */
export const offloadRate: Scenario = async (outerLab, plan) => {
  const rows: Row[] = [];
  const sizes: string[] = [];
  for (const load of LOADS) {
    plan.progress?.(load.name);
    const lab = outerLab.own(new Lab(outerLab.root));
    const rowCount = scaledRows(load.rowCount, plan, load.batchSize);
    const orders = orderRows(load.type, load.batchSize, rowCount);
    const topic = await TypedTopic.start(lab, plan, orders);
    await topic.server.process.pinToOneCore();
    const offloading = async (): Promise<Turn> => {
      await topic.fill(rowCount);
      const turn = await measure(topic.server.process, rowCount, () => topic.offload());
      await topic.settle();
      return turn;
    };
    const turns = await interleave(lab, plan.roundCount, { offloading });
    await topic.checkTable();
    await lab.close();
    rows.push({
      name: `Offload on one core, ${load.name} of ${formatNumber(orders.rowBytes)} B`,
      unit: 'msg/s',
      ...figuresOf(turns.offloading),
      ...(load === LOADS[0] && { target: { bound: 'at least', limit: 100_000 } }),
    });
    sizes.push(`${formatNumber(rowCount)} of ${load.name}`);
  }
  return { rows, notes: [`Offload: to ${formatOf(plan)}, with backlogs of ${sizes.join(', ')}.`] };
};
