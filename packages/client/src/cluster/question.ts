import { GemingaError } from '@geminga/protocol';
import { LinkError } from '../connection.ts';

const CHECK_MS = 100;

export interface Answer<Response> {
  /** Undefined if the broker does not have the method. */
  readonly response: Response | undefined;
  readonly address: string;
}

export interface Asker<Response> {
  /** Never rejects. */
  askAt(address: string): Promise<Response | GemingaError>;
  /** Whether the broker has said nothing for too long, counting from `askedAt` at the earliest. */
  isSilent(address: string, askedAt: number): boolean;
  settle(outcome: Answer<Response> | GemingaError): void;
}

/**
 * Asks one broker after another, without giving up on those before, and takes the first answer. So a frozen
 * broker costs a moment, and one that is waiting for a new owner can still finish. Calls that lose are left to
 * end by themselves, because a server takes a burst of cancellations for an attack.
 */
export class Question<Response> {
  private unansweredCount: number;
  private failure: GemingaError | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isSettled = false;

  constructor(
    private readonly unasked: string[],
    private readonly asker: Asker<Response>,
  ) {
    this.unansweredCount = unasked.length;
    this.askNext();
  }

  settle(outcome: Answer<Response> | GemingaError): void {
    if (this.isSettled) return;
    this.isSettled = true;
    clearInterval(this.timer);
    this.asker.settle(outcome);
  }

  private askNext(): void {
    clearInterval(this.timer);
    const address = this.unasked.shift();
    if (address === undefined || this.isSettled) return;
    void this.asker.askAt(address).then((outcome) => this.take(address, outcome));
    if (this.unasked.length === 0) return;
    const askedAt = performance.now();
    // Timers run before I/O, and the answer may be waiting to be read.
    const check = (): void => {
      if (this.timer === timer && this.asker.isSilent(address, askedAt)) this.askNext();
    };
    const timer = (this.timer = setInterval(() => setImmediate(check), CHECK_MS));
  }

  private take(address: string, outcome: Response | GemingaError): void {
    this.unansweredCount--;
    if (!(outcome instanceof GemingaError)) return this.settle({ response: outcome, address });
    if (outcome.code === 'NotImplemented') return this.settle({ response: undefined, address });
    if (!outcome.retryable) return this.settle(outcome);
    // What a broker says explains more than another one's absence.
    if (this.failure === undefined || !(outcome instanceof LinkError)) this.failure = outcome;
    if (this.unasked.length > 0) this.askNext();
    else if (this.unansweredCount === 0 || !(this.failure instanceof LinkError)) this.settle(this.failure);
  }
}
