import type { Ledgers } from '@geminga/ledger';
import { GemingaError } from '@geminga/protocol';
import { type Logger, SerialQueue, type Service, type Subscription } from '@geminga/runtime';
import type { ClusterView } from '../cluster/view.ts';
import type { Self } from '../ownership/locator.ts';

const NOTICES = {
  found:
    'the metadata was restored from a backup, and no topic is served until `geminga admin restore accept`',
  accepted:
    'the metadata was restored from a backup, and nothing is deleted or offloaded until `geminga admin restore finish`',
} as const;

/** Clients take it for a passing failure, and wait. */
export function awaitingAcceptance(): GemingaError {
  return new GemingaError('Unavailable', NOTICES.found);
}

export function checkDeletionIsFree({ restoreState }: ClusterView): void {
  if (restoreState !== 'finished') throw new GemingaError('NotAllowed', NOTICES[restoreState]);
}

/** Has a broker's topics and ledger ids follow the state of a restore. */
export function followRestore(view: ClusterView, self: Self, ledgers: Ledgers, logger: Logger): Subscription {
  const tell = (): void => {
    const { restoreState } = view;
    if (restoreState !== 'finished') logger.warn({}, NOTICES[restoreState]);
  };
  tell();
  return view.restoreChanged.subscribe(() => {
    tell();
    void ledgers.forgetIds();
    for (const { topics } of self.bundles?.values() ?? []) {
      for (const topic of [...topics.all()]) {
        if (view.restoreState === 'found')
          topics.unload(topic.name, awaitingAcceptance()).catch(() => undefined);
        else topic.policiesChanged();
      }
    }
  });
}

/** Runs a service except while a restore awaits acceptance, and starts it afresh whenever that moves on. */
export function unlessRestoring(view: ClusterView, start: () => Service): Service {
  const turns = new SerialQueue();
  let running = view.restoreState === 'found' ? undefined : start();
  const replace = (mayRun: () => boolean): Promise<void> =>
    turns.run(async () => {
      await running?.close();
      running = mayRun() ? start() : undefined;
    });
  const changes = view.restoreChanged.subscribe(() => void replace(() => view.restoreState !== 'found'));
  return {
    async close() {
      changes.cancel();
      // At once, since its role may have ended.
      await Promise.all([running?.close(), replace(() => false)]);
    },
  };
}
