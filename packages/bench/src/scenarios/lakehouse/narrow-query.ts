import { TOPIC } from '../../load/publisher.ts';
import { WIDE_TEXT_LENGTH, wideRows } from '../../load/typed-rows.ts';
import { formatNumber } from '../../report/markdown.ts';
import { summarize } from '../../statistics.ts';
import { MB, type Scenario } from '../scenario.ts';
import { formatOf, scaledRows, TypedTopic } from './typed-topic.ts';

const COLUMN_COUNT = 100;
const ROW_COUNT = 100_000;
const BATCH_SIZE = 100;
/** Over one of the widest columns. No statistics can answer it. */
const QUERY = `select sum(length(c3)) as letters from ${TOPIC}`;

export const narrowQuery: Scenario = async (lab, plan) => {
  const rowCount = scaledRows(ROW_COUNT, plan, BATCH_SIZE);
  const rows = wideRows(COLUMN_COUNT, BATCH_SIZE, rowCount);
  const topic = await TypedTopic.start(lab, plan, rows);
  await topic.fill(rowCount);
  await topic.offload();
  await topic.settle();
  await topic.checkTable();

  const flags = [`--url=${topic.server.grpcAddress}`, '--output=csv', '--stats'];
  const sql = lab.spawn('geminga sql', [process.execPath, plan.script, 'sql', QUERY, ...flags]);
  await sql.succeeded();
  const [[answer], [stats]] = await Promise.all([sql.printed(/^\d+$/m), sql.printed(/^\{.*\}$/m)]);
  if (Number(answer) !== rowCount * WIDE_TEXT_LENGTH)
    throw new Error(`the query found ${answer} letters in ${rowCount} texts of ${WIDE_TEXT_LENGTH}`);
  const { bytesRead, tableBytes, tailBytes } = JSON.parse(stats) as Record<
    'bytesRead' | 'tableBytes' | 'tailBytes',
    number
  >;
  if (tailBytes > 0)
    throw new Error(`the query read ${tailBytes} bytes from the broker, though the table had all`);

  const inMb = (bytes: number): string => `${formatNumber(bytes / MB)} MB`;
  return {
    rows: [
      {
        name: `Bytes of the table read for one column of ${COLUMN_COUNT}`,
        unit: '%',
        figure: summarize([(100 * bytesRead) / tableBytes]),
        target: { bound: 'at most', limit: 5 },
      },
    ],
    notes: [
      `Query: it read ${inMb(bytesRead)} of ${inMb(tableBytes)} in ${formatOf(plan)}, made from ${inMb(rowCount * rows.rowBytes)} of payload.`,
    ],
  };
};
