import { ORDER_BYTES, orderRows } from '../../load/typed-rows.ts';
import { formatNumber } from '../../report/markdown.ts';
import { interleave } from '../../rounds.ts';
import { figuresOf } from '../contender.ts';
import { MB, type Scenario } from '../scenario.ts';
import { formatOf, FULL_BATCH, scaledRows, TypedTopic } from './typed-topic.ts';

const ROW_COUNT = 4_000_000;

/** Two servers take the same backlog. One keeps it on its bookie, and the other only in a table. */
export const replayRate: Scenario = async (lab, plan) => {
  const rowCount = scaledRows(ROW_COUNT, plan);
  const orders = orderRows('AVRO', FULL_BATCH, rowCount);
  const [onBookies, inTable] = await Promise.all([
    TypedTopic.start(lab, plan, orders),
    TypedTopic.start(lab, plan, orders),
  ]);
  for (const topic of [onBookies, inTable]) await topic.fill(rowCount);
  await inTable.leaveBookies();
  await inTable.settle();
  await inTable.checkTable();

  // A new process shows what starting the thread and opening the table cost.
  await Promise.all([onBookies.restart(), inTable.restart()]);
  const first = { bookies: await onBookies.replayCold(), table: await inTable.replayCold() };
  const turns = await interleave(lab, plan.roundCount, {
    bookies: () => onBookies.replayCold(),
    table: () => inTable.replayCold(),
  });
  const fromBookies = figuresOf(turns.bookies, ORDER_BYTES / MB);
  return {
    rows: [
      {
        name: 'Replay from the table',
        unit: 'MB/s',
        ...figuresOf(turns.table, ORDER_BYTES / MB),
        baseline: { name: 'from the bookie', figure: fromBookies.figure },
        target: { bound: 'at least', limit: 0.5, relative: true },
      },
      { name: 'Replay from the bookie', unit: 'MB/s', ...fromBookies },
      {
        name: 'Replay from the table, first in a new process',
        unit: 'MB/s',
        ...figuresOf([first.table], ORDER_BYTES / MB),
        baseline: { name: 'from the bookie', figure: figuresOf([first.bookies], ORDER_BYTES / MB).figure },
      },
    ],
    notes: [`Replay: ${formatNumber(rowCount)} rows a round, from ${formatOf(plan)}.`],
  };
};
