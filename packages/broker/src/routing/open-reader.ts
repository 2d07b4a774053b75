import { parseTopicName, type SchemaInfo } from '@geminga/protocol';
import type { EntryId } from '@geminga/topic';
import type { Caller, Reader, ReaderRequest, ReaderSink } from './api.ts';
import { isEntryId } from './ids.ts';
import { JoiningSink } from './joining-sink.ts';
import { PartitionedReader } from './partitioned-reader.ts';
import { RoutedReader } from './routed-reader.ts';
import { idNeedsPartition, type Router, windowBytesFor } from './router.ts';

export interface ReadingRequest extends ReaderRequest {
  readonly topic: string;
  readonly schema: SchemaInfo | undefined;
  readonly joinsChunks: boolean;
  /** What the id in `start` came with. */
  readonly firstChunk?: EntryId | undefined;
}

export async function openReader(
  router: Router,
  caller: Caller,
  reading: ReadingRequest,
  outer: ReaderSink,
): Promise<Reader> {
  const { topic, schema, joinsChunks, firstChunk, start, skipCount } = reading;
  const name = parseTopicName(topic);
  await router.broker.admitConsumerSchema(caller.principal, topic, schema);

  // A client that joins chunks itself has what came before the id that it resumes after.
  const goesBack = firstChunk !== undefined && isEntryId(start) && (joinsChunks || skipCount === 0);
  const request = goesBack ? { ...reading, start: firstChunk, skipCount: 0 } : reading;
  const open = (sink: ReaderSink): Promise<Reader> =>
    router.dispatch<Reader>(caller, 'consume', name, {
      whole: (route) => new RoutedReader(route, request, windowBytesFor(1), sink).open(),
      partitioned(count, routeTo) {
        if (isEntryId(start)) throw idNeedsPartition(name);
        return new PartitionedReader(count, routeTo, request, windowBytesFor(count.initial), sink).open();
      },
    });
  if (!joinsChunks) return open(outer);
  return new JoiningSink(outer, goesBack ? { id: start, skipCount } : undefined, router.budgets.input).open(
    open,
  );
}
