import { GemingaError } from '@geminga/protocol';
import { Valve, type Init, type MethodDefinition } from '@geminga/protocol/grpc';
import { status, type ClientDuplexStream, type StatusObject } from '@grpc/grpc-js';
import { retryDelayMs, type Connection } from './connection.ts';

export interface CallOwner<Request, Response> {
  /** Asked for each new call. */
  firstRequest(): Init<Request>;
  received(response: Response): void;
  /** A new call is open. Nothing that was written to an earlier one can be counted on. */
  opened?(): void;
  /** The open call broke, and another will be tried. */
  lost?(): void;
  /** The call failed for good, after it had once been open. */
  failed(error: GemingaError): void;
}

/** A streaming call that is made again, with back-off, for as long as its failures are passing ones. */
export class ReconnectingCall<Request, Response> {
  /** Why there is no open call. */
  lastError: GemingaError | undefined;

  private call: ReturnType<Connection['dial']> | undefined;
  private valve: Valve | undefined;
  private state: 'connecting' | 'open' | 'ended' = 'connecting';
  private failureCount = 0;
  /** Limits an attempt, or waits for the next one. */
  private timer: NodeJS.Timeout | undefined;
  /** Settles `open`, until the first call has opened. */
  private settleOpening: ((error?: GemingaError) => void) | undefined;
  private onClosed: (() => void) | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly method: MethodDefinition<Request, Response>,
    private readonly owner: CallOwner<Request, Response>,
  ) {}

  get isOpen(): boolean {
    return this.state === 'open';
  }

  /** Makes the first call. Unlike later ones, this gives up after the operation timeout. */
  open(): Promise<void> {
    return new Promise((resolve, reject) => {
      const deadline = setTimeout(
        () => this.abort(this.lastError ?? this.connection.noAnswer()),
        this.connection.operationTimeoutMs,
      );
      this.settleOpening = (error) => {
        this.settleOpening = undefined;
        clearTimeout(deadline);
        if (error === undefined) resolve();
        else reject(error);
      };
      this.dial();
    });
  }

  /** Only while the call is open. `written` is not called once that call has gone. */
  write(request: Init<Request>, written?: () => void): void {
    const call = this.call as ClientDuplexStream<Init<Request>, Response>;
    call.write(request, () => this.call === call && written?.());
  }

  setPaused(paused: boolean): void {
    if (paused) this.valve?.shut();
    else this.valve?.open();
  }

  /** Ends the call, and gives the broker time to let go of its producer or consumer. Never rejects. */
  async close(reason: GemingaError): Promise<void> {
    const { call, isOpen } = this;
    if (isOpen && call !== undefined && 'end' in call) {
      this.state = 'ended';
      this.setPaused(false);
      await new Promise<void>((resolve) => {
        this.onClosed = resolve;
        this.timer = setTimeout(resolve, this.connection.operationTimeoutMs);
        call.end();
      });
    }
    this.abort(reason);
  }

  /** Ends the call at once. The reason goes to `open`, if that is still waiting. */
  abort(reason: GemingaError): void {
    this.state = 'ended';
    this.hangUp();
    this.settleOpening?.(reason);
  }

  private dial(): void {
    const isReconnecting = this.settleOpening === undefined;
    const call = this.connection.dial(this.method, this.owner.firstRequest(), isReconnecting);
    this.call = call;
    this.valve = new Valve(call);
    if (isReconnecting) {
      const giveUp = (): void => this.broke(this.lastError ?? this.connection.noAnswer());
      this.timer = setTimeout(giveUp, this.connection.operationTimeoutMs);
    }

    call.on('data', (response: Response) => {
      if (this.call !== call || this.state === 'ended') return;
      this.owner.received(response);
      this.markOpen();
    });
    // A read may have nothing to say for a long time, so its headers show that it is open.
    if (!this.method.requestStream) call.once('metadata', () => this.call === call && this.markOpen());
    // The status says the same as the error. It counts only after the responses that came before it.
    call.on('error', () => undefined);
    call.once('status', (outcome: StatusObject) => {
      call.once('end', () => this.call === call && this.ended(outcome));
      if (this.call === call) this.setPaused(false);
    });
  }

  private markOpen(): void {
    if (this.state !== 'connecting') return;
    clearTimeout(this.timer);
    this.state = 'open';
    this.failureCount = 0;
    this.lastError = undefined;
    this.settleOpening?.();
    this.owner.opened?.();
  }

  private ended(outcome: StatusObject): void {
    if (this.state === 'ended') this.onClosed?.();
    else if (outcome.code !== status.OK) this.broke(this.connection.errorOf(outcome));
    else this.broke(new GemingaError('Unavailable', `${this.connection.url} ended the call`));
  }

  private broke(error: GemingaError): void {
    const isReconnecting = this.settleOpening === undefined;
    // The broker may not have noticed yet that the call before this one is dead.
    const mayBeOurselves = isReconnecting && (error.code === 'ProducerBusy' || error.code === 'ConsumerBusy');
    if (!error.retryable && !mayBeOurselves) {
      this.abort(error);
      if (isReconnecting) this.owner.failed(error);
      return;
    }
    const wasOpen = this.isOpen;
    this.state = 'connecting';
    this.lastError = error;
    this.hangUp();
    this.timer = setTimeout(() => this.dial(), retryDelayMs(this.failureCount++));
    if (wasOpen) this.owner.lost?.();
  }

  private hangUp(): void {
    clearTimeout(this.timer);
    this.call?.cancel();
    this.setPaused(false);
    this.call = this.valve = undefined;
  }
}
