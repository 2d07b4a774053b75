import type { Remedy } from '@geminga/protocol/admin';
import type { EntryId, Unacked } from '@geminga/topic';
import { onTopic } from './commands.ts';
import { discarding, remedy } from './findings.ts';
import type { Setting } from './setting.ts';
import { idOf } from './words.ts';

/* The remedies that several findings share. */

export function showEntry({ piece }: Setting, text: string, { ledgerId, entryId }: EntryId): Remedy {
  return remedy(text, onTopic('get-message-by-id', piece, { ledgerId, entryId }));
}

/** The command takes all before the entry too, so it is offered only if there is nothing. It is safe to repeat. */
export function giveUpEntry(
  { piece }: Setting,
  subscription: string,
  entry: Unacked | undefined,
): Remedy | undefined {
  if (!entry?.isOldest) return undefined;
  const position = idOf(entry.id);
  return discarding(
    `As a last resort, give up entry ${position}, and no other. If it is a batch, all its messages go.`,
    onTopic('expire-messages', piece, { subscription, position }),
  );
}

export function reconnect({ piece }: Setting): Remedy {
  const text = "If you cannot reach the application, have all of the topic's clients reconnect.";
  const unload = onTopic('unload', piece);
  return piece.isPersistent
    ? remedy(`${text} What they hold is sent again.`, unload)
    : discarding(`${text} They lose what they hold, and what is published meanwhile.`, unload);
}

export function clearBacklog({ piece }: Setting, subscription: string): Remedy {
  return discarding('Give up its whole backlog.', onTopic('clear-backlog', piece, { subscription }));
}

export function unsubscribe({ piece }: Setting, subscription: string): Remedy {
  return discarding(
    'If nobody needs the subscription any more, delete it with its backlog.',
    onTopic('unsubscribe', piece, { subscription }),
  );
}

export function peek({ piece }: Setting, text: string, subscription: string): Remedy {
  return remedy(text, onTopic('peek-messages', piece, { subscription }));
}
