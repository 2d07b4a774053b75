import type { WrittenFile } from '../file-writer.ts';
import type { Bindings } from '../rows/bindings.ts';
import { gather } from '../rows/gather.ts';
import type { BrokerLog, PartitionEnd } from './broker-log.ts';
import { inParallel } from './parallel.ts';

/** So much of each partition that is being read is in memory at once. */
const CONTAINER_BYTES = 8 * 1024 * 1024;

export interface TailReading {
  readonly log: BrokerLog;
  readonly bindings: Bindings;
  /** By partition, with 0 for those that it is too short for. */
  readonly positions: readonly number[];
  readonly partitionsAtOnce: number;
  /** It stops some time after it has this many. */
  readonly rowsMax: number;
  readonly nowMs: number;
  /** Gives the paths that it has put the rows under. */
  keep(file: WrittenFile): Promise<string[]>;
}

/**
 * Makes of the log beyond the positions the files that a commit would. So a message whose last chunk has not come
 * has no row yet. Gives their paths, by partition and then oldest first.
 */
export async function readTail(reading: TailReading): Promise<string[]> {
  const { log, bindings, positions, nowMs } = reading;
  let rowsLeft = reading.rowsMax;

  async function readPartition({ partition, end: to }: PartitionEnd): Promise<string[]> {
    const kept: string[] = [];
    const take = async (file: WrittenFile): Promise<void> => {
      rowsLeft -= file.rowCount;
      kept.push(...(await reading.keep(file)));
    };
    const common = { source: log, isPartitioned: log.isPartitioned, bytesMax: CONTAINER_BYTES };
    for (let from = positions[partition] ?? 0; from < to && rowsLeft > 0;) {
      const gathered = await gather({ ...common, bindings, partition, from, to, nowMs, take });
      if (gathered.failure) throw gathered.failure;
      if (!gathered.isFull) break;
      from = gathered.position;
    }
    return kept;
  }

  return (await inParallel(log.ends, reading.partitionsAtOnce, readPartition)).flat();
}
