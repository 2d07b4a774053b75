import type { EntryId } from '../api.ts';
import type { Cursor } from '../cursor/cursor.ts';
import type { Chain } from '../log/chain.ts';
import type { TopicScope } from '../scope.ts';
import type { Attendee } from '../subscribing/subscription.ts';
import type { NamedClient, Unacked } from './facts.ts';

const PATIENCE_MS = 1000;

/** Undefined if it fails or takes long. Storage that does not answer may be the very thing to be explained. */
export function ifQuick<Result>({ context }: TopicScope, work: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const timeout = context.clock.after(PATIENCE_MS, () => resolve(undefined));
    void work.then(resolve, () => resolve(undefined)).finally(() => timeout.cancel());
  });
}

export function idAt(chain: Chain, offset: number): EntryId | undefined {
  const link = chain.linkHolding(offset);
  return link && { ledgerId: link.ledgerId, entryId: offset - link.firstOffset };
}

export function unackedAt(chain: Chain, cursor: Cursor, offset: number | undefined): Unacked | undefined {
  const id = offset === undefined ? undefined : idAt(chain, offset);
  return id && { id, isOldest: offset === cursor.floor };
}

export function identityOf({ request }: Attendee): NamedClient {
  return { name: request.consumerName, address: request.client?.address };
}
