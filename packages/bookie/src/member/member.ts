import { GemingaError } from '@geminga/protocol';
import { Pauses, type Report, Signal } from '@geminga/runtime';
import type { BookieApi } from '../api.ts';
import { Home } from './home.ts';
import { Incarnation } from './incarnation.ts';
import type { MemberOptions } from './options.ts';

const RETRY_MS = 1_000;

/** A bookie in a cluster: its storage, its identity and its place in the registry. See docs/bookies.md. */
export class BookieMember {
  private readonly pauses: Pauses;
  private rejoining: Promise<void> | undefined;
  private closing: Promise<void> | undefined;

  private constructor(
    private readonly options: MemberOptions,
    private readonly home: Home,
    private readonly lost: Signal,
    private current: Incarnation,
  ) {
    this.pauses = new Pauses(options.clock);
    lost.subscribe(() => this.rejoinIfLost());
    this.rejoinIfLost();
  }

  /** Resolves once it is registered. Rejects, leaving nothing open, if the metadata cannot be reached. */
  static async start(options: MemberOptions): Promise<BookieMember> {
    const home = new Home(options);
    const lost = new Signal();
    try {
      await home.open();
      return new BookieMember(options, home, lost, await Incarnation.start(home, options, () => lost.emit()));
    } catch (error) {
      await home.close();
      throw error;
    }
  }

  /** It changes if the bookie is given up as lost while it runs. */
  get id(): string {
    return this.current.id;
  }

  /** That of the present id. It never answers for another. */
  get api(): BookieApi {
    return this.current.gate;
  }

  /** It stays ready while the metadata is away, since it goes on serving. */
  get isReady(): boolean {
    return !this.rejoining && !this.pauses.isStopped();
  }

  /** What a caller who wants `bookieId` may reach. */
  apiFor(bookieId: string): BookieApi | undefined {
    return bookieId === this.id && !this.rejoining && !this.closing ? this.api : undefined;
  }

  report(report: Report): Promise<void> {
    return this.current.report(report);
  }

  /** Leaves the registry, so that no new ledger comes here, and serves on until `close`. */
  async leave(): Promise<void> {
    this.pauses.stop();
    await this.rejoining;
    await this.current.leave();
  }

  /** Leaves the registry, finishes what was accepted, and releases the directories. */
  close(): Promise<void> {
    this.closing ??= this.leave()
      .then(() => this.current.close())
      .finally(() => this.home.close());
    return this.closing;
  }

  private rejoinIfLost(): void {
    if (this.current.state !== 'lost' || this.rejoining || this.pauses.isStopped()) return;
    this.rejoining = this.rejoin().then(
      () => {
        this.rejoining = undefined;
        this.rejoinIfLost();
      },
      (error: unknown) => this.options.onFatal(GemingaError.from(error)),
    );
  }

  /** Starts again as a process would, which finds that it is lost and sets its files aside. */
  private async rejoin(): Promise<void> {
    const { home, options, pauses } = this;
    await this.current.close();
    while (!pauses.isStopped()) {
      try {
        this.current = await Incarnation.start(home, options, () => this.lost.emit());
        options.logger.info({ id: this.id }, `joined again as bookie ${this.id}`);
        return;
      } catch (err) {
        if (!(err instanceof GemingaError && err.retryable)) throw err;
        options.logger.warn({ err }, 'cannot join under a new id yet; will keep trying');
        await pauses.wait(RETRY_MS);
      }
    }
  }
}
