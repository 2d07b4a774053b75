import { GemingaError } from '@geminga/protocol';
import type { Init, MethodDefinition } from '@geminga/protocol/grpc';
import { closedError } from '../checks.ts';
import { isAddress, LinkError } from '../connection.ts';
import { acceptsConnections } from '../sockets.ts';
import type { Pool } from './pool.ts';

/** After this long without an answer, the next broker is asked as well. */
const HEDGE_MS = 300;
const CONNECT_TIMEOUT_MS = 1000;
/** How long it is taken for granted that an address is out of reach. */
const UNREACHABLE_MS = 10_000;
const REACHES_MAX = 1000;

export interface Answer<Response> {
  /** Undefined if the broker does not have the method. */
  readonly response: Response | undefined;
  readonly address: string;
}

interface Reach {
  readonly isReachable: Promise<boolean>;
  expiresAt: number;
}

/** The brokers that the client knows of, and a way to ask whichever of them answers. */
export class Brokers {
  private learned: readonly string[] = [];
  /** The last one to have answered. */
  private preferred: string | undefined;
  private readonly reaches = new Map<string, Reach>();
  private readonly questions = new Set<(error: GemingaError) => void>();
  private isClosed = false;

  constructor(
    private readonly seeds: readonly string[],
    private readonly pool: Pool,
  ) {}

  learn(addresses: readonly string[]): void {
    if (addresses.length === this.learned.length && addresses.every((one, at) => one === this.learned[at]))
      return;
    this.learned = addresses.filter(isAddress);
    // A broker that could not be reached may be the one that has just come back.
    for (const [address, { expiresAt }] of this.reaches) {
      if (expiresAt < Infinity || this.reaches.size > REACHES_MAX) this.reaches.delete(address);
    }
  }

  /** Whether this client can get to an advertised address. It is checked once, not for each call. */
  canReach(address: string): Promise<boolean> {
    const known = this.reaches.get(address);
    if (known !== undefined && known.expiresAt > performance.now()) return known.isReachable;
    const reach: Reach = { isReachable: this.connect(address).catch(() => false), expiresAt: Infinity };
    this.reaches.set(address, reach);
    return reach.isReachable.then((isReachable) => {
      if (!isReachable) reach.expiresAt = performance.now() + UNREACHABLE_MS;
      return isReachable;
    });
  }

  /**
   * Asks one broker after another, without giving up on those before, and takes the first answer. So a frozen
   * broker costs a moment, and one that is waiting for a new owner can still finish. The suspect is asked last.
   */
  ask<Request, Response>(
    method: MethodDefinition<Request, Response>,
    request: Init<Request>,
    timeoutMs: number,
    suspect?: string,
  ): Promise<Answer<Response>> {
    return new Promise((resolve, reject) => {
      if (this.isClosed) throw closedError('client');
      const unasked = this.inOrder(suspect);
      let unansweredCount = unasked.length;
      const cancels = new Set<() => void>();
      let hedge: NodeJS.Timeout | undefined;
      let failure: GemingaError | undefined;

      const finish = (outcome: Answer<Response> | GemingaError): void => {
        this.questions.delete(finish);
        clearTimeout(hedge);
        for (const cancel of cancels) cancel();
        if (outcome instanceof GemingaError) return reject(outcome);
        this.preferred = outcome.address;
        resolve(outcome);
      };
      const take = (address: string, outcome: Response | GemingaError): void => {
        if (!this.questions.has(finish)) return;
        unansweredCount--;
        if (!(outcome instanceof GemingaError)) return finish({ response: outcome, address });
        if (outcome.code === 'NotImplemented') return finish({ response: undefined, address });
        if (!outcome.retryable) return finish(outcome);
        // What a broker says explains more than another one's absence.
        if (failure === undefined || !(outcome instanceof LinkError)) failure = outcome;
        if (unasked.length > 0) askNext();
        else if (unansweredCount === 0 || !(failure instanceof LinkError)) finish(failure);
      };
      const send = (address: string): void => {
        const hold = this.pool.hold(address);
        const cancel = hold.connection.ask(method, request, timeoutMs, (outcome) => {
          hold.release();
          cancels.delete(cancel);
          take(address, outcome);
        });
        cancels.add(cancel);
      };
      const askNext = (): void => {
        clearTimeout(hedge);
        const address = unasked.shift();
        if (address === undefined) return;
        if (unasked.length > 0) hedge = setTimeout(askNext, HEDGE_MS);
        if (this.seeds.includes(address)) return send(address);
        void this.canReach(address).then((isReachable) => {
          if (!isReachable) take(address, new LinkError('Unavailable', `${address} cannot be reached`));
          else if (this.questions.has(finish)) send(address);
        });
      };
      this.questions.add(finish);
      askNext();
    });
  }

  close(): void {
    this.isClosed = true;
    for (const finish of this.questions) finish(closedError('client'));
  }

  private inOrder(suspect: string | undefined): string[] {
    const all = new Set([this.preferred, ...this.seeds, ...this.learned].filter((one) => one !== undefined));
    if (suspect !== undefined && all.delete(suspect)) all.add(suspect);
    return [...all];
  }

  private async connect(address: string): Promise<boolean> {
    if (!isAddress(address) || !(await acceptsConnections(address, CONNECT_TIMEOUT_MS))) return false;
    const hold = this.pool.hold(address);
    return hold.connection.connect(CONNECT_TIMEOUT_MS).finally(() => hold.release());
  }
}
