import type { Clock } from '@geminga/runtime';
import type { Change, Watch, Watcher } from '../store.ts';
import { keyOf } from './keyspace.ts';
import { recordBytes } from './log-format.ts';

const HISTORY_BYTES_MAX = 1024 * 1024;

interface Subscriber {
  readonly prefix: string;
  readonly watcher: Watcher;
  afterRevision: number;
}

/** Tells watchers of durable changes, and keeps the latest for those that start in the past. */
export class Watches {
  private readonly subscribers = new Set<Subscriber>();
  private readonly history: Change[] = [];
  private historyBytes = 0;

  /** @param compactedRevision The history is whole only after this revision. */
  constructor(
    private readonly clock: Clock,
    private compactedRevision: number,
  ) {}

  add(prefix: string, afterRevision: number, watcher: Watcher): Watch {
    const subscriber = { prefix, watcher, afterRevision };
    this.subscribers.add(subscriber);
    this.clock.defer(() => {
      if (this.subscribers.has(subscriber)) this.catchUp(subscriber);
    });
    return { cancel: () => void this.subscribers.delete(subscriber) };
  }

  publish(changes: readonly Change[]): void {
    for (const change of changes) {
      this.history.push(change);
      this.historyBytes += bytesOf(change);
    }
    for (const subscriber of this.subscribers) this.catchUp(subscriber);
    this.trimHistory();
  }

  cancelAll(): void {
    this.subscribers.clear();
  }

  private catchUp(subscriber: Subscriber): void {
    const { prefix, watcher, afterRevision } = subscriber;
    if (afterRevision < this.compactedRevision) {
      this.subscribers.delete(subscriber);
      watcher.compacted();
      return;
    }
    const unseen = this.history.slice(
      this.history.findLastIndex((change) => revisionOf(change) <= afterRevision) + 1,
    );
    const last = unseen.at(-1);
    if (last) subscriber.afterRevision = revisionOf(last);
    const wanted = unseen.filter((change) => keyOf(change).startsWith(prefix));
    if (wanted.length > 0) watcher.changed(wanted);
  }

  private trimHistory(): void {
    let dropped = 0;
    for (const change of this.history) {
      if (this.historyBytes <= HISTORY_BYTES_MAX) break;
      this.historyBytes -= bytesOf(change);
      this.compactedRevision = revisionOf(change);
      dropped++;
    }
    this.history.splice(0, dropped);
  }
}

function revisionOf(change: Change): number {
  return change.kind === 'put' ? change.item.revision : change.revision;
}

function bytesOf(change: Change): number {
  return recordBytes(keyOf(change), change.kind === 'put' ? change.item.value : undefined);
}
