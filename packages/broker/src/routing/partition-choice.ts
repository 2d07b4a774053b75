import { factsOf, hashKey, partitionKeyOf, partitionOfKey, type Uint64 } from '@geminga/protocol';
import type { KEY_HASHES, ROUTINGS } from '@geminga/protocol/grpc';
import { isChunkEntry } from './chunk-joiner.ts';

/** Whose turn it is to get an entry without a key. It outlives a call, which may bring only one. */
export interface Turn {
  next: number;
}

export interface RoutingRules {
  /** For the entries without a key. */
  readonly routing: (typeof ROUTINGS)[number];
  readonly keyHash: (typeof KEY_HASHES)[number];
  /**
   * Set under deduplication: a turn lasts for this many sequence ids. Each partition has its own highest id, so
   * a message that was sent again to another one could be stored twice, or be taken for a duplicate and lost.
   */
  readonly sequenceIdsPerTurn: number | undefined;
}

export type PartitionChoice = (entry: Buffer, partitions: number) => number;

export function partitionChoice(rules: RoutingRules, producerName: string, turn: Turn): PartitionChoice {
  const { routing, keyHash, sequenceIdsPerTurn } = rules;
  const home = murmur3(producerName);
  return (entry, partitions) => {
    const key = partitionKeyOf(entry);
    if (key !== undefined)
      return keyHash === 'murmur3' ? murmur3(key) % partitions : partitionOfKey(key, partitions);
    if (routing === 'single_partition') return home % partitions;
    // The chunks of a message share its sequence id, and must stay together.
    const span = sequenceIdsPerTurn ?? (isChunkEntry(entry) ? 1 : undefined);
    if (span === undefined) return turn.next++ % partitions;
    return (home + turnOf(factsOf(entry).lastSequenceId, span)) % partitions;
  };
}

/** Neighbouring spans of sequence ids get neighbouring numbers. */
export function turnOf(sequenceId: Uint64, span: number): number {
  if (typeof sequenceId === 'number') return Math.floor(sequenceId / span) % 2 ** 48;
  return Number(BigInt.asUintN(48, sequenceId / BigInt(span)));
}

function murmur3(text: string): number {
  return hashKey(Buffer.from(text));
}
