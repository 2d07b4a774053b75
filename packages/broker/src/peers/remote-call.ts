import { GemingaError, type Principal } from '@geminga/protocol';
import type { Init, MethodDefinition } from '@geminga/protocol/grpc';
import { type Clock, oncePerTurn, type SharedBudget } from '@geminga/runtime';
import { type ClientDuplexStream, status, type StatusObject } from '@grpc/grpc-js';
import type { PeerChannel } from './channels.ts';

/** A request is sent at the end of the turn, or once it is this large. */
const REQUEST_BYTES = 1024 * 1024;

/** To another broker, on someone's behalf. */
export interface Way {
  readonly channel: PeerChannel;
  readonly principal: Principal;
  readonly clock: Clock;
  /** Of this broker's unsent output, which is where deliveries go. */
  readonly output: SharedBudget;
}

/** A producer or consumer at another broker. All that it is asked in one turn leaves in one request. */
export abstract class RemoteCall<Request extends { alive: boolean }, Response extends { probe: boolean }> {
  /** Why it takes nothing more. */
  protected endReason: GemingaError | undefined;
  /** Says that `takeRequest` may have something. */
  protected readonly sendSoon: () => void;
  private readonly call: ClientDuplexStream<Init<Request>, Response>;
  private readonly ended: Promise<GemingaError | undefined>;
  private unsentBytes = 0;

  constructor({ channel, principal, clock }: Way, method: MethodDefinition<Request, Response>) {
    const call = (this.call = channel.dial(method, principal));
    this.sendSoon = oncePerTurn(clock, () => this.send());
    // The status can overtake the last responses, and they must be heard first.
    const drained = new Promise((resolve) => call.once('end', resolve));
    const finished = new Promise<StatusObject>((resolve) => call.once('status', resolve));
    this.ended = Promise.all([finished, drained]).then(([outcome]) => {
      const failure = outcome.code === status.OK ? undefined : channel.errorOf(outcome);
      const wasRequested = this.endReason !== undefined && !failure;
      this.endReason ??= failure ?? new GemingaError('Unavailable', `${channel.address} ended the call`);
      this.finished(failure ?? this.endReason, wasRequested);
      return failure;
    });
    call.on('data', (response: Response) => {
      this.receive(response);
      if (response.probe && !this.endReason) call.write({ alive: true } as Init<Request>);
    });
  }

  protected abstract receive(response: Response): void;

  /** Whether this response says that the opening has succeeded. */
  protected abstract isGreeting(response: Response): boolean;

  /** Undefined if there is nothing to say. */
  protected abstract takeRequest(): Init<Request> | undefined;

  /** The call has ended, on request or not, and every response has been received. */
  protected abstract finished(reason: GemingaError, wasRequested: boolean): void;

  /** Sends the first request, and resolves at the greeting. */
  open(first: Init<Request>): Promise<this> {
    this.call.write(first);
    return new Promise((resolve, reject) => {
      const awaitGreeting = (response: Response): void => {
        if (!this.isGreeting(response)) return;
        this.call.off('data', awaitGreeting);
        resolve(this);
      };
      this.call.on('data', awaitGreeting);
      void this.ended.then(() => reject(GemingaError.from(this.endReason)));
    });
  }

  async close(): Promise<void> {
    if (!this.endReason) {
      this.send();
      this.endReason = new GemingaError('Closed', 'the call is closed');
      this.call.end();
    }
    const failure = await this.ended;
    if (failure) throw failure;
  }

  protected cancel(): void {
    this.call.cancel();
  }

  /** Counts what was added to the next request. */
  protected queued(bytes: number): void {
    this.unsentBytes += bytes;
    if (this.unsentBytes >= REQUEST_BYTES) this.send();
    else this.sendSoon();
  }

  private send(): void {
    this.unsentBytes = 0;
    const request = this.takeRequest();
    if (request && !this.endReason) this.call.write(request);
  }
}
