import { GemingaError } from '@geminga/protocol';
import type { Init } from '@geminga/protocol/grpc';
import { oncePerTurn } from '@geminga/runtime';
import { inputEvicted } from '../door-budgets.ts';
import { admissionOf } from './admissions.ts';
import { type CallContext, toOutcome } from './call.ts';
import type { Decoded } from './decoded.ts';
import type { ServerStream } from './server-stream.ts';

/**
 * A call that streams responses, around a producer or consumer that has to be closed however the call ends.
 * Responses are pulled, one write at a time: so all that a turn brings leaves together, and what a slow peer
 * has not taken stays with the subclass, which can count it.
 */
export abstract class StreamingCall<Request, Response> {
  /** Says that `nextResponse` may have something. */
  protected readonly wake: () => void;
  private opening: Promise<void> = Promise.resolve();
  private state: 'running' | 'closing' | 'draining' | 'ended' = 'running';
  private failure: GemingaError | undefined;
  private isWriting = false;
  private cancelOpening: (() => void) | undefined;

  constructor(
    protected readonly call: ServerStream<Request, Response>,
    protected readonly context: CallContext,
  ) {
    this.wake = oncePerTurn(context.clock, () => this.flush());
    const admission = admissionOf(call);
    const expiry = admission?.whenExpired(() => this.finish(admission.refuseAsExpired()));
    call.listen({
      received: (request) => this.receive(request),
      arriving: () => this.arriving(),
      halfClosed: () => this.halfClosed(),
      roomMade: () => this.isRunning && this.resumeDeliveries(),
      crowdedOut: () => this.finish(inputEvicted()),
      gone: () => {
        expiry?.cancel();
        void this.opening.then(() => this.abandon());
        this.finish();
        this.state = 'ended';
      },
    });
  }

  protected abstract receive(request: Decoded<Request>): void;

  protected abstract halfClosed(): void;

  /** Undefined if there is nothing to say now. */
  protected abstract nextResponse(): Init<Response> | undefined;

  /** Releases whatever was opened. Called once, and never while it is still being opened. */
  protected abstract close(): Promise<void>;

  /** The peer has gone, so what `close` would wait for is of no use. It can come before that, or after. */
  protected abstract abandon(): void;

  /** The memory of what waits for `nextResponse`, for the budget of all calls. */
  protected abstract get queuedBytes(): number;

  /** `call.output` had no room, and may have now. */
  protected resumeDeliveries(): void {
    // Only some calls have any.
  }

  protected arriving(): void {
    // A single request is always read.
  }

  protected get isRunning(): boolean {
    return this.state === 'running';
  }

  protected start(opening: Promise<void>): void {
    this.opening = opening
      .catch((error: unknown) => this.finish(error))
      .then(() => (this.cancelOpening = undefined));
  }

  /** The opening waits, for any length of time, so the end of the call has to end it. */
  protected openingWaits(cancel: () => void): void {
    this.cancelOpening = cancel;
    if (!this.isRunning) this.stopOpening();
  }

  /** Ends the call once the opening has run its course. */
  protected finishWhenOpen(): void {
    void this.opening.then(() => this.finish());
  }

  /** Closes, sends the remaining responses, and then the status. Topic listeners can call it. */
  protected finish(error?: unknown): void {
    if (error !== undefined) this.failure ??= GemingaError.from(error);
    if (this.state !== 'running') return;
    this.state = 'closing';
    this.stopOpening();
    void this.opening
      .then(() => this.close())
      .catch((cause: unknown) => (this.failure ??= GemingaError.from(cause)))
      .then(() => {
        if (this.state === 'closing') this.state = 'draining';
        this.wake();
      });
  }

  /** It waits a moment, since the topic may be calling us. */
  private stopOpening(): void {
    if (this.cancelOpening) this.context.clock.defer(() => this.cancelOpening?.());
  }

  private readonly written = (): void => {
    this.isWriting = false;
    this.flush();
  };

  private flush(): void {
    this.writeNext();
    this.call.output.flushed(this.queuedBytes);
  }

  private writeNext(): void {
    if (this.isWriting || this.state === 'ended') return;
    try {
      const response = this.nextResponse();
      if (response !== undefined) {
        this.call.write(response, this.written);
        this.isWriting = true;
        return;
      }
    } catch (error) {
      this.finish(error);
    }
    if (this.state !== 'draining') return;
    this.state = 'ended';
    const { failure } = this;
    this.call.end(failure ? toOutcome(failure, this.context.logger) : { status: 'OK', details: 'OK' });
  }
}

/** A call that also streams requests. The first one opens it, and a half-close finishes it. */
export abstract class DuplexCall<Request, Response> extends StreamingCall<Request, Response> {
  private phase: 'new' | 'opening' | 'open' = 'new';

  protected abstract open(first: Request): Promise<void>;

  /** Takes every request, the first included. Throwing ends the call. */
  protected abstract handle(request: Request, isFirst: boolean): void;

  /** While this is false, no request is read. Call `adjustValve` when it may have turned true. */
  protected abstract hasRoom(): boolean;

  protected adjustValve(): void {
    if (this.phase !== 'open' || !this.isRunning) return;
    if (this.hasRoom()) this.call.resume();
    else this.call.pause();
  }

  /** Or each of many calls would get to finish one more request, however large, after the room has run out. */
  protected override arriving(): void {
    this.adjustValve();
  }

  /** A call that is cancelled or breaks looks half-closed at first, and says what happened later in the turn. */
  protected halfClosed(): void {
    this.context.clock.defer(() => this.finishWhenOpen());
  }

  protected receive(request: Decoded<Request>): void {
    if (!this.isRunning) return;
    if (request instanceof GemingaError) {
      this.finish(request);
      return;
    }
    if (this.phase === 'open') {
      this.dispatch(request, false);
      return;
    }
    this.phase = 'opening';
    this.call.pause();
    this.start(
      this.open(request).then(() => {
        this.phase = 'open';
        this.dispatch(request, true);
      }),
    );
  }

  private dispatch(request: Request, isFirst: boolean): void {
    if (!this.isRunning) return;
    try {
      this.handle(request, isFirst);
      this.adjustValve();
    } catch (error) {
      this.finish(error);
    }
  }
}
