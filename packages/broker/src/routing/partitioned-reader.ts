import { rotated } from '@geminga/runtime';
import type { Reader, ReaderRequest, ReaderSink } from './api.ts';
import { type PartitionCount, PartitionSet } from './partition-set.ts';
import type { Route } from './route.ts';
import { RoutedReader } from './routed-reader.ts';

/** Reads all partitions side by side. */
export class PartitionedReader implements Reader {
  private readonly partitions: PartitionSet<RoutedReader>;
  private endedCount = 0;
  private areAllTerminated = true;
  private turn = 0;

  constructor(
    count: PartitionCount,
    routeTo: (index: number) => Route,
    private readonly request: ReaderRequest,
    private readonly windowBytes: number,
    private readonly sink: ReaderSink,
  ) {
    this.partitions = new PartitionSet(count, (index) => {
      const start = index < count.initial ? request.start : 'earliest';
      return new RoutedReader(routeTo(index), { ...request, start }, windowBytes, this.sinkOf(index));
    });
  }

  async open(): Promise<this> {
    await this.partitions.open();
    if (!this.request.stopAtEnd) this.partitions.follow();
    return this;
  }

  /** The first to be resumed can fill the sink, so they take turns at being first. */
  resume(): void {
    for (const partition of rotated(this.partitions.all, this.turn++)) partition.resume();
  }

  close(): Promise<void> {
    return this.partitions.close();
  }

  abandon(): void {
    this.partitions.abandon();
  }

  private sinkOf(partition: number): ReaderSink {
    const { sink } = this;
    return {
      get writable() {
        return sink.writable;
      },
      deliver: (delivery) => {
        sink.deliver({ ...delivery, partition });
        // Or each of the others could overrun its window by as much.
        if (delivery.entry.length > this.windowBytes && !sink.writable)
          for (const reader of this.partitions.all) reader.suspend();
      },
      reachedEnd: (isTerminated) => {
        this.areAllTerminated &&= isTerminated;
        if (++this.endedCount === this.partitions.all.length) sink.reachedEnd(this.areAllTerminated);
      },
      closed: (reason) => sink.closed(reason),
    };
  }
}
