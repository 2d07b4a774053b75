import { GemingaError } from '@geminga/protocol';
import type { Clock, Logger, Timer } from '@geminga/runtime';
import type { Answer } from './answers.ts';
import type { Call } from './calls.ts';
import { ClientConnection, type Target } from './client-connection.ts';

const RETRY_MS = { first: 10, max: 500 } as const;

/** Keeps one connection to a bookie, by making another whenever it ends. */
export class Channel {
  /** From the end of a connection until the next one is welcomed. */
  failure: GemingaError | undefined;
  private connection: ClientConnection;
  private retryMs: number = RETRY_MS.first;
  private retry: Timer | undefined;
  private isClosed = false;

  constructor(
    private readonly target: Target,
    /** How errors name the bookie. */
    private readonly name: string,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {
    this.connection = this.connect();
  }

  get unansweredBytes(): number {
    return this.connection.unansweredBytes;
  }

  call(call: Call): Promise<Answer> {
    return this.failure ? Promise.reject(this.failure) : this.connection.call(call);
  }

  close(): void {
    this.isClosed = true;
    this.retry?.cancel();
    this.failure = new GemingaError('Unavailable', `the link to ${this.name} is closed`);
    this.connection.end(this.failure);
  }

  private connect(): ClientConnection {
    return new ClientConnection(this.target, this.clock, {
      welcomed: () => {
        if (this.failure) this.logger.info({}, `${this.name} can be reached again`);
        this.failure = undefined;
        this.retryMs = RETRY_MS.first;
      },
      ended: (cause) => (this.isClosed ? cause : this.fail(cause)),
    });
  }

  private fail(cause: GemingaError): GemingaError {
    // Whatever went wrong is the link's fault and not the call's, which may well succeed elsewhere or later.
    const code = cause.code === 'Timeout' ? 'Timeout' : 'Unavailable';
    const failure = new GemingaError(code, `${this.name} cannot be reached: ${cause.message}`, { cause });
    if (failure.message !== this.failure?.message) this.logger.warn({}, failure.message);
    this.retry = this.clock.after(this.retryMs, () => (this.connection = this.connect()));
    this.retryMs = Math.min(2 * this.retryMs, RETRY_MS.max);
    return (this.failure = failure);
  }
}
