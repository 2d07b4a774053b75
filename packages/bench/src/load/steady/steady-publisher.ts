import { EventEmitter, once } from 'node:events';
import { numbered } from '../numbered.ts';
import type { OpenSender, Sender, SenderListener } from './sender.ts';

export const SEND_INTERVAL_MS = 5;
const PATIENCE_MS = 60_000;

/** Sends on a timer, whether or not anything is confirmed, and keeps the longest gap between confirmations. */
export class SteadyPublisher implements SenderListener {
  confirmedCount = 0;
  longestGapMs = 0;
  private sentCount = 0;
  private confirmedAtMs: number | undefined;
  private failure: Error | undefined;
  private sender: Sender | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly events = new EventEmitter();

  constructor(
    private readonly name: string,
    private readonly nowMs = (): number => performance.now(),
  ) {}

  /** Resolves at the first confirmation. */
  async start(open: OpenSender): Promise<void> {
    const sender = (this.sender = await open(this));
    const send = (): void => sender.send(numbered(this.sentCount++));
    send();
    await this.until(1);
    this.timer = setInterval(send, SEND_INTERVAL_MS).unref();
  }

  /** Waits for a message that has yet to be sent, so no confirmation that was already on its way will do. */
  served(): Promise<void> {
    return this.until(this.sentCount + 1);
  }

  /** Stops sending, and waits for the rest of the confirmations. */
  finish(): Promise<void> {
    clearInterval(this.timer);
    return this.until(this.sentCount);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    this.failed(new Error('it was closed'));
    const { sender } = this;
    this.sender = undefined;
    await sender?.close();
  }

  confirmed(): void {
    const nowMs = this.nowMs();
    this.longestGapMs = Math.max(this.longestGapMs, nowMs - (this.confirmedAtMs ?? nowMs));
    this.confirmedAtMs = nowMs;
    this.confirmedCount++;
    this.events.emit('change');
  }

  failed(cause: Error): void {
    this.failure ??= new Error(`the ${this.name} failed: ${cause.message}`, { cause });
    this.events.emit('change');
  }

  private async until(count: number): Promise<void> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!this.failure && this.confirmedCount < count) {
      await once(this.events, 'change', { signal }).catch(() => {
        this.failed(new Error(`message ${this.confirmedCount} was not confirmed within ${PATIENCE_MS} ms`));
      });
    }
    if (this.failure) throw this.failure;
  }
}
