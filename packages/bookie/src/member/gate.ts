import { GemingaError, type EntryRun } from '@geminga/protocol';
import type { AppendRequest, BookieApi, Census, EntryRange, ReadRequest } from '../api.ts';
import type { Bookie } from '../bookie.ts';
import type { BookieState } from '../registry.ts';

/** A bookie as the cluster sees it: one that takes appends only while it is active. */
export class Gate implements BookieApi {
  /** Counts the calls that may have changed what is stored. */
  changeCount = 0;
  /** It refuses appends, and those that it accepted before are synced. */
  isDrained = false;
  private state: BookieState = 'active';
  private refusal: GemingaError | undefined;
  private stopped: GemingaError | undefined;

  constructor(
    private readonly bookie: Bookie,
    private readonly onDrained: () => void,
  ) {
    this.refusal = this.unavailable('is starting');
  }

  /** Any state but `active` shuts it at once. Only `open` opens it. */
  follow(state: BookieState): void {
    if (state === this.state) return;
    this.state = state;
    if (state === 'active') {
      this.isDrained = false;
      this.refusal = this.unavailable('is becoming active');
      return;
    }
    const refusal = (this.refusal = this.unavailable(`is ${state}, and takes no appends`));
    void this.bookie.settled().then(() => {
      if (this.refusal !== refusal) return;
      this.isDrained = true;
      this.onDrained();
    });
  }

  /** Call once the registry no longer says that it refuses appends, since others rely on that. */
  open(): void {
    if (this.state === 'active') this.refusal = undefined;
  }

  stop(): void {
    this.stopped = this.unavailable('has stopped');
  }

  append(request: AppendRequest): Promise<void> {
    const refusal = this.stopped ?? this.refusal;
    if (refusal) return Promise.reject(refusal);
    this.changeCount++;
    return this.bookie.append(request);
  }

  read(request: ReadRequest): Promise<EntryRun | 'absent'> {
    if (request.fence) this.changeCount++;
    return this.stopped ? Promise.reject(this.stopped) : this.bookie.read(request);
  }

  fence(ledgerId: number): Promise<number> {
    this.changeCount++;
    return this.stopped ? Promise.reject(this.stopped) : this.bookie.fence(ledgerId);
  }

  holdings(ledgerIds: readonly number[]): Promise<EntryRange[][]> {
    return this.stopped ? Promise.reject(this.stopped) : this.bookie.holdings(ledgerIds);
  }

  census(): Promise<Census> {
    return this.stopped ? Promise.reject(this.stopped) : this.bookie.census();
  }

  deleteLedgers(ledgerIds: readonly number[]): Promise<void> {
    this.changeCount++;
    return this.stopped ? Promise.reject(this.stopped) : this.bookie.deleteLedgers(ledgerIds);
  }

  private unavailable(what: string): GemingaError {
    return new GemingaError('Unavailable', `bookie ${this.bookie.id} ${what}`);
  }
}
