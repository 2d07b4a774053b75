import { SerialQueue } from '@geminga/runtime';
import type { Catalog } from './catalog.ts';
import type { Health } from './health.ts';
import type { OpenSegment } from './open-segment.ts';
import type { SegmentPool } from './segment-pool.ts';
import type { StoredFile } from './stored-file.ts';

/** The next segment is made once the current one is this full, so a bookie that holds little has only one. */
const PREPARE_AT_SHARE = 1 / 8;

export interface OpenSegments {
  /** No longer written, and waiting for their index. */
  readonly finished: OpenSegment[];
  readonly current: OpenSegment | undefined;
  readonly spare: OpenSegment | undefined;
}

/** Keeps a segment to write to. Preparing the next and sealing the last happen while writing goes on. */
export class SegmentChain {
  current: OpenSegment | undefined;
  private spare: OpenSegment | undefined;
  /** Settles when the saved manifest lists the spare, so that it will be missed if it is lost. */
  private preparing: Promise<OpenSegment> | undefined;
  private readonly finished: OpenSegment[];
  private readonly seals = new SerialQueue();

  constructor(
    private readonly health: Health,
    private readonly catalog: Catalog,
    private readonly pool: SegmentPool,
    segments: OpenSegments,
  ) {
    this.current = segments.current;
    this.spare = segments.spare;
    this.finished = segments.finished;
  }

  /** The segment that is written, or the next, should be sealed: its index is in memory only. */
  get hasDamage(): boolean {
    return this.current?.file.damaged === true || this.spare?.file.damaged === true;
  }

  segmentOf(file: StoredFile): OpenSegment | undefined {
    return [...this.finished, this.current, this.spare].find((segment) => segment?.file === file);
  }

  prepareAhead(): void {
    const { current } = this;
    if (this.preparing || !current || current.end < current.file.sizeBytes * PREPARE_AT_SHARE) return;
    this.prepare().catch(this.health.absorb);
  }

  /** Goes on to the next segment, between two writes. After a failure the current one is still good. */
  async advance(): Promise<OpenSegment> {
    // A failure in the background is old news: there may be room by now.
    await this.preparing?.catch(() => (this.preparing = undefined));
    const next = await this.prepare();
    if (this.current) {
      // No later group in this segment will prove that its last one was synced.
      await this.current.mark();
      this.finished.push(this.current);
    }
    this.current = next;
    this.spare = this.preparing = undefined;
    this.sealFinished().catch(this.health.absorb);
    return next.file.damaged ? this.advance() : next;
  }

  sealFinished(): Promise<void> {
    return this.seals.run(async () => {
      for (let segment = this.finished[0]; segment; segment = this.finished[0]) {
        if (!segment.file.seal) await segment.seal();
        await this.catalog.save();
        await segment.close();
        this.finished.shift();
      }
    });
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.preparing, this.seals.idle()]);
    await this.current?.mark().catch(this.health.absorb);
    for (const segment of [...this.finished, this.current, this.spare]) await segment?.close();
  }

  private prepare(): Promise<OpenSegment> {
    this.preparing ??= (async () => {
      const spare = (this.spare ??= await this.pool.take());
      await this.catalog.save();
      return spare;
    })();
    return this.preparing;
  }
}
