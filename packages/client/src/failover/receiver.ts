import { GemingaError } from '@geminga/protocol';
import { checkInteger } from '../checks.ts';
import type { ReceiveOptions } from '../inbox.ts';
import type { MessageId } from '../message-id.ts';
import type { Message } from '../message.ts';
import type { ReaderPosition } from '../position.ts';
import { iterate, type Receiver } from '../receiver.ts';
import type { Leg, Relay } from './relay.ts';

/** The ways to get messages, each of which waits on through a switch. */
export abstract class FailoverReceiver<T, Each extends Receiver<T>> implements AsyncIterable<Message<T>> {
  /** @internal `Leg` is asked for here, since the published types lack the members that make one. */
  protected abstract readonly relay: Relay<Each & Leg>;

  get topic(): string {
    return this.relay.latest.topic;
  }

  get hasReachedEnd(): boolean {
    return this.relay.current?.hasReachedEnd ?? false;
  }

  /** @internal */
  open(): Promise<void> {
    return this.relay.open();
  }

  async receive(options: ReceiveOptions = {}): Promise<Message<T>> {
    const [message] = (await this.receiveMany(1, options)) as [Message<T>];
    return message;
  }

  async receiveMany(countMax: number, { timeoutMs, signal }: ReceiveOptions = {}): Promise<Message<T>[]> {
    const deadline =
      timeoutMs === undefined ? undefined : performance.now() + checkInteger('timeoutMs', timeoutMs, 0);
    const rest = (): ReceiveOptions => ({
      signal,
      timeoutMs: deadline && Math.max(0, Math.round(deadline - performance.now())),
    });
    for (;;) {
      const leg = this.relay.current ?? (await this.relay.ready(rest()));
      try {
        return await leg.receiveMany(countMax, rest());
      } catch (error) {
        if (!this.relay.hasLeft(leg)) throw error;
      }
    }
  }

  [Symbol.asyncIterator](): AsyncIterator<Message<T>> {
    return iterate(this);
  }

  /** @internal */
  poll(): Message<T> | undefined {
    return this.relay.current?.poll();
  }

  /** @internal The same id names some other message at another cluster. */
  protected checkIsHere(position: ReaderPosition): void {
    const foreign = idsIn(position).find((id) => !this.relay.stay.hasDelivered(id));
    if (foreign === undefined) return;
    const text = `${foreign.toString()} was not received since the last switch, so it may be another cluster's id`;
    throw new GemingaError('NotAllowed', `${text}: give a time instead`);
  }
}

export function idsIn(position: ReaderPosition): readonly MessageId[] {
  if (typeof position === 'string' || 'timeMs' in position) return [];
  return ['at' in position ? position.at : position.after].flat();
}
