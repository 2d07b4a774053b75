import { factsOf, isLastChunk } from '@geminga/protocol';
import { type Assembly, ChunkAssembler } from '@geminga/protocol/messages';
import type { TopicSource } from '../api.ts';
import { entriesOf, type PagedEntry, pagesBetween } from './pages.ts';
import type { EntryPlace } from './row.ts';

const MiB = 1024 * 1024;
/** A larger message stays in chunks. */
export const JOINED_BYTES_MAX = 32 * MiB;
const LOOK_BACK_BYTES_MAX = 128 * MiB;

export interface JoinedMessage {
  readonly entry: Buffer;
  readonly chunks: readonly EntryPlace[];
}

/**
 * Puts chunked messages together. Nothing of one is remembered from commit to commit: the chunks that an earlier
 * commit took are looked for in the log again.
 */
export class Chunks {
  private readonly assembler = new ChunkAssembler<EntryPlace>(JOINED_BYTES_MAX, false);
  private lookedBackBytes = 0;

  /** `seenFrom` is the first offset that it will be given. */
  constructor(
    private readonly source: Pick<TopicSource, 'readLog'>,
    private readonly partition: number,
    private seenFrom: number,
  ) {}

  /** The message that this chunk ends, `broken` if it ends one that cannot be had, and else undefined. */
  async add(paged: PagedEntry): Promise<JoinedMessage | 'broken' | undefined> {
    const { chunk } = factsOf(paged.entry);
    let assembly = this.assemble(paged);
    if (!chunk || !isLastChunk(chunk) || assembly.kind === 'useless') return undefined;
    for (let distance = chunk.count; assembly.kind === 'held' && this.mayLookBack; distance *= 4)
      assembly = (await this.lookBack(distance, paged.offset)) ?? assembly;
    return assembly.kind === 'whole' ? { entry: assembly.entry, chunks: assembly.ids } : 'broken';
  }

  private get mayLookBack(): boolean {
    return this.seenFrom > 0 && this.lookedBackBytes < LOOK_BACK_BYTES_MAX;
  }

  private assemble({ entry, offset, ledgerId, entryId, storedAtMs }: PagedEntry): Assembly<EntryPlace> {
    return this.assembler.add(entry, { offset, ledgerId, entryId, storedAtMs });
  }

  private async lookBack(distance: number, lastOffset: number): Promise<Assembly<EntryPlace> | undefined> {
    const to = this.seenFrom;
    this.seenFrom = Math.max(0, to - Math.min(distance, 2 ** 16));
    let found: Assembly<EntryPlace> | undefined;
    for await (const page of pagesBetween(this.source, this.partition, this.seenFrom, to)) {
      // The log is gone from here back.
      if (page.firstOffset >= to) this.seenFrom = 0;
      this.lookedBackBytes += page.bytes.length;
      for (const paged of entriesOf(page, to).filter(({ entry }) => factsOf(entry).chunk)) {
        const assembly = this.assemble(paged);
        if (assembly.kind === 'whole' && assembly.ids.at(-1)?.offset === lastOffset) found = assembly;
      }
      if (this.lookedBackBytes >= LOOK_BACK_BYTES_MAX) break;
    }
    return found;
  }
}
