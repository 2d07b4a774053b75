import { readyAtMsOf } from '../log/block.ts';
import type { TopicScope } from '../scope.ts';

/** What was last found out about the start of a backlog. */
export interface Dating {
  /** -1 if no entry could be read yet. */
  readonly offset: number;
  readonly readyAtMs: number;
  readonly foundAtMs: number;
  readonly triedAtMs: number;
}

export interface Dated {
  dating: Dating | undefined;
}

/** The age of the entry at `offset`, if that is known without a read, or if it lies in a table. */
export function knownAgeMs(
  scope: TopicScope,
  owner: Dated,
  offset: number,
  nowMs: number,
): number | undefined {
  if (owner.dating?.offset === offset) return Math.max(0, nowMs - owner.dating.readyAtMs);
  const cached = scope.reader.cached(offset);
  if (cached) return note(owner, offset, readyAtMsOf(cached.entryAt(offset), nowMs), nowMs);
  const link = scope.chain.linkHolding(offset);
  return link?.offloaded ? Math.max(0, nowMs - link.lastTimeMs) : undefined;
}

/** Until it has been read: as last found, but no younger than the last entry of its ledger. */
export function estimatedAgeMs(scope: TopicScope, { dating }: Dated, offset: number, nowMs: number): number {
  // It may have come due only just now.
  const lastTimeMs = scope.delays.hasHadAny ? undefined : scope.chain.linkHolding(offset)?.lastTimeMs;
  return Math.max(0, nowMs - (lastTimeMs ?? nowMs), dating ? dating.foundAtMs - dating.readyAtMs : 0);
}

/** Undefined if the entry cannot be read, for which delivery reports why, or if the owner has moved meanwhile. */
export async function readAgeMs(
  scope: TopicScope,
  owner: Dated,
  offset: number,
): Promise<number | undefined> {
  const { clock } = scope.context;
  const tried = { offset: -1, readyAtMs: 0, foundAtMs: 0, ...owner.dating, triedAtMs: clock.now() };
  owner.dating = tried;
  try {
    scope.checkOpen();
    const entry = await scope.reader.probe(offset);
    if (owner.dating !== tried) return undefined;
    const nowMs = clock.now();
    return entry && note(owner, offset, readyAtMsOf(entry, nowMs), nowMs);
  } catch {
    return undefined;
  }
}

function note(owner: Dated, offset: number, readyAtMs: number, nowMs: number): number {
  owner.dating = { offset, readyAtMs, foundAtMs: nowMs, triedAtMs: nowMs };
  return Math.max(0, nowMs - readyAtMs);
}
