import { ENTRY, GemingaError, metadataReader } from '@geminga/protocol';
import { ChunkAssembler } from '@geminga/protocol/messages';
import type { EntryId } from '@geminga/topic';
import type { Parcel, Placed, Source } from './api.ts';
import { idOf, sourceKeyOf } from './ids.ts';

const MiB = 1024 * 1024;
/** For the unfinished messages of one partition, and so for any one message. */
export const JOINED_BYTES_MAX = 64 * MiB;
const BYTES_PER_CALL_MAX = 256 * MiB;

export type Joined =
  /** If it could not be joined, the parcel has a fault. */
  | { readonly kind: 'message'; readonly parcel: Parcel }
  /** No message can come of them. */
  | { readonly kind: 'useless'; readonly ids: Placed<EntryId>[] }
  | { readonly kind: 'held' }
  | { readonly kind: 'overflow'; readonly error: GemingaError };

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

/** Puts the chunked messages of all a call's sources together, each as one parcel under its last chunk's id. */
export class ChunkJoiner {
  private readonly assemblers = new Map<string, ChunkAssembler<Placed<EntryId>>>();
  private heldBytes = 0;

  /** @param isInOrder Whether every unacknowledged chunk comes here, in order. */
  constructor(private readonly isInOrder: boolean) {}

  add(chunk: Parcel): Joined {
    const key = sourceKeyOf(chunk);
    const assembler = this.assemblers.get(key) ?? new ChunkAssembler(JOINED_BYTES_MAX, this.isInOrder);
    this.assemblers.set(key, assembler);
    this.heldBytes -= assembler.bytes;
    const assembly = assembler.add(chunk.entry, idOf(chunk));
    this.heldBytes += assembler.bytes;

    if (assembly.kind === 'useless') return assembly;
    if (assembly.kind === 'held') {
      if (this.heldBytes <= BYTES_PER_CALL_MAX) return assembly;
      this.clear();
      const reason = `the unfinished chunked messages of the call have more than ${BYTES_PER_CALL_MAX} bytes`;
      return { kind: 'overflow', error: new GemingaError('QueueFull', reason) };
    }
    const { ids } = assembly;
    const outcome = assembly.kind === 'whole' ? { entry: assembly.entry } : { fault: assembly.error };
    const chunks = { firstChunk: ids[0], earlierChunks: ids.slice(0, -1) };
    return { kind: 'message', parcel: { ...chunk, ...ids.at(-1), ...outcome, ...chunks } };
  }

  /** Where the earliest of the source's unfinished messages begins. */
  earliestIn(source: Source): EntryId | undefined {
    return this.heldBytes === 0 ? undefined : this.assemblers.get(sourceKeyOf(source))?.earliest;
  }

  forget(source: Source): void {
    const key = sourceKeyOf(source);
    this.heldBytes -= this.assemblers.get(key)?.bytes ?? 0;
    this.assemblers.delete(key);
  }

  clear(): void {
    this.assemblers.clear();
    this.heldBytes = 0;
  }
}
