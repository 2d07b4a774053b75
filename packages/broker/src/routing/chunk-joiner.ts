import { ENTRY, GemingaError, metadataReader } from '@geminga/protocol';
import { ChunkAssembler, plainBytesOf } from '@geminga/protocol/messages';
import type { SharedBudget } from '@geminga/runtime';
import type { EntryId } from '@geminga/topic';
import type { Parcel, Placed, Source } from './api.ts';
import { idOf, sourceKeyOf } from './ids.ts';
import { Stash } from './stash.ts';

const MiB = 1024 * 1024;
/** For the unfinished messages of one partition, and so for any one message. */
export const JOINED_BYTES_MAX = 64 * MiB;
const BYTES_PER_CALL_MAX = 256 * MiB;

export type Joined =
  /** If it could not be joined, the parcel has a fault. */
  | { readonly kind: 'message'; readonly parcel: Parcel }
  /** No message can come of them. */
  | { readonly kind: 'useless'; readonly ids: Placed<EntryId>[] }
  | { readonly kind: 'held' };

const HELD = { kind: 'held' } as const;

export function isChunk({ entry, messageCount }: Parcel): boolean {
  return messageCount <= 1 && isChunkEntry(entry);
}

export function isChunkEntry(entry: Buffer): boolean {
  let chunkCount = 0;
  for (const reader = metadataReader(entry); !reader.done;) {
    const field = reader.uint();
    if (field === ENTRY.chunkCount) chunkCount = reader.uint();
    else reader.skip(field);
  }
  return chunkCount > 1;
}

/** How much more memory an entry takes once it is opened. One that claims to be too large is never opened. */
export function growthOf({ entry }: { readonly entry: Buffer }): number {
  const plainBytes = plainBytesOf(entry);
  return plainBytes > JOINED_BYTES_MAX ? 0 : Math.max(0, plainBytes - entry.length);
}

/** Puts the chunked messages of all a call's sources together, each as one parcel under its last chunk's id. */
export class ChunkJoiner {
  private readonly assemblers = new Map<string, ChunkAssembler<Placed<EntryId>>>();
  private readonly stash: Stash;
  private readonly bytesMax: { readonly ofSource: number; readonly ofCall: number };

  /**
   * @param isInOrder Whether every unacknowledged chunk comes here, in order.
   * @param input Counts unfinished messages. As output, they would keep their own last chunks waiting.
   * @param fail Ends the call.
   */
  constructor(
    private readonly isInOrder: boolean,
    input: SharedBudget,
    private readonly fail: (reason: GemingaError) => void,
  ) {
    this.stash = new Stash(input, (reason) => this.giveUp(reason));
    // What can never fit must be told apart from a crowd, which is worth another try.
    this.bytesMax = {
      ofSource: Math.min(JOINED_BYTES_MAX, input.fullBytes),
      ofCall: Math.min(BYTES_PER_CALL_MAX, input.reserveEnd),
    };
  }

  add(chunk: Parcel): Joined {
    const { stash, bytesMax } = this;
    // Once closed, it has forgotten the beginning, so the chunk would pass for useless and be acknowledged.
    if (!stash.makeRoomFor(chunk.entry.length)) return HELD;
    const key = sourceKeyOf(chunk);
    const assembler = this.assemblers.get(key) ?? new ChunkAssembler(bytesMax.ofSource, this.isInOrder);
    this.assemblers.set(key, assembler);
    const otherBytes = stash.bytes - assembler.bytes;
    const assembly = assembler.add(chunk.entry, idOf(chunk), true);
    stash.hold(otherBytes + assembler.bytes);
    stash.progressed();

    if (stash.bytes > bytesMax.ofCall) {
      const reason = `the unfinished chunked messages of the call have more than ${bytesMax.ofCall} bytes`;
      this.giveUp(new GemingaError('QueueFull', reason));
      return HELD;
    }
    if (assembly.kind === 'useless' || assembly.kind === 'held') return assembly;
    const { ids } = assembly;
    const outcome = assembly.kind === 'whole' ? { entry: assembly.entry } : { fault: assembly.error };
    const chunks = { firstChunk: ids[0], earlierChunks: ids.slice(0, -1) };
    return { kind: 'message', parcel: { ...chunk, ...ids.at(-1), ...outcome, ...chunks } };
  }

  /** Where the earliest of the source's unfinished messages begins. */
  earliestIn(source: Source): EntryId | undefined {
    return this.stash.bytes === 0 ? undefined : this.assemblers.get(sourceKeyOf(source))?.earliest;
  }

  forget(source: Source): void {
    const key = sourceKeyOf(source);
    this.stash.hold(this.stash.bytes - (this.assemblers.get(key)?.bytes ?? 0));
    this.assemblers.delete(key);
  }

  close(): void {
    this.assemblers.clear();
    this.stash.close();
  }

  private giveUp(reason: GemingaError): void {
    this.close();
    this.fail(reason);
  }
}
