import type { Client } from '@geminga/client';
import type { AdminClient } from '@geminga/client/admin';
import { GRPC_URL } from './cluster.ts';
import type { Recorder } from './history.ts';
import { eventually, run } from './shell.ts';
import { nameIn, TOPICS } from './workload.ts';

interface Auditing {
  readonly client: Client;
  readonly admin: AdminClient;
  readonly script: string;
  readonly recorder: Recorder;
  readonly patienceMs: number;
}

/** Records what each log and table holds in the end. What cannot be read counts as missing. */
export async function audit(auditing: Auditing): Promise<void> {
  const { recorder } = auditing;
  const readings = TOPICS.flatMap(({ name: topic, partitions, sources }) =>
    sources.map(async (source) => {
      const found = Array.from({ length: partitions }, (): string[] => []);
      const read = source === 'log' ? readLog : readTable;
      await read(auditing, topic, (partition, text) => found[partition]!.push(nameIn(text))).catch((error) =>
        recorder.record({
          type: 'trouble',
          what: `the ${source} of ${topic} cannot be read: ${error.message}`,
        }),
      );
      found.forEach((messages, partition) =>
        recorder.record({ type: 'read', source, topic, partition, messages }),
      );
    }),
  );
  await Promise.all(readings);
}

type Take = (partition: number, text: string) => unknown;

async function readLog({ client, patienceMs }: Auditing, topic: string, take: Take): Promise<void> {
  const reader = await client.createReader({ topic, start: 'earliest' });
  // A reader waits for ever for an entry that no bookie has.
  const impatience = setTimeout(() => void reader.close(), patienceMs);
  while (await reader.hasMessageAvailable()) {
    const { partition = 0, value } = await reader.receive();
    take(partition, String(value));
    impatience.refresh();
  }
  clearTimeout(impatience);
  await reader.close();
}

async function readTable({ admin, script, patienceMs }: Auditing, topic: string, take: Take): Promise<void> {
  // From then on, the query takes every row from the table.
  await eventually('offloading', patienceMs, async () => {
    const status = await admin.getOffloadStatus({ topic });
    if (status.state !== 'caught_up') throw new Error(JSON.stringify(status));
  });
  const query = `select _partition_index, decode(_value) as text from ${topic} order by _offset, _batch_index`;
  const rows = await run(process.execPath, script, 'sql', query, `--url=${GRPC_URL}`, '--output=json');
  for (const line of rows.split('\n').filter(Boolean)) {
    const { _partition_index: partition, text } = JSON.parse(line);
    take(partition, text);
  }
}
