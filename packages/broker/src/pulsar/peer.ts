import { type Principal, GemingaError, type Uint64 } from '@geminga/protocol';
import type { Commands, Fault } from '@geminga/protocol/pulsar';
import type { Clock, Logger } from '@geminga/runtime';
import type { ClientInfo } from '@geminga/topic';
import type { MessagingService } from '../door.ts';
import { type ClientFamily, familyOf } from './client-family.ts';
import { faultOf } from './faults.ts';
import type { Link } from './link.ts';
import type { Opener } from './stand-ins.ts';

/** Room for the lookups of a large client during a handover, or its other topics would wait behind them. */
export const PENDING_REQUESTS_MAX = 20_000;
const PROBE_TIMEOUT_MS = 5000;

/** The request id of a command that the server sends unasked. */
export const UNSOLICITED = 2n ** 64n - 1n;

/** A client that has completed the handshake. */
export class Peer {
  readonly clientFamily: ClientFamily;
  readonly client: ClientInfo;
  readonly opener: Opener;
  private pendingRequests = 0;
  private probing: Promise<void> | undefined;

  constructor(
    readonly link: Link,
    readonly service: MessagingService,
    goOpener: Opener,
    readonly principal: Principal,
    connect: Commands['connect'],
    readonly clock: Clock,
    readonly logger: Logger,
  ) {
    this.clientFamily = familyOf(connect);
    this.client = { address: link.remoteAddress, version: connect.clientVersion };
    this.opener = this.clientFamily === 'go' ? goOpener : service;
  }

  /** Resolves once the client has said something, or has been dropped for ignoring a PING. */
  probe(): Promise<void> {
    this.probing ??= new Promise<void>((resolve) => {
      const { link } = this;
      const timeout = this.clock.after(PROBE_TIMEOUT_MS, () => {
        if (link.isThrottled) resolve();
        else link.abort(new GemingaError('Timeout', 'the client did not answer when its place was wanted'));
      });
      link.onNextSign = () => {
        timeout.cancel();
        resolve();
      };
      link.send('ping', {});
    }).finally(() => (this.probing = undefined));
    return this.probing;
  }

  /** Runs a request that answers for itself if it succeeds. A failure is answered by `fail`, or with ERROR. */
  serve(
    requestId: Uint64,
    work: () => Promise<void>,
    fail = (fault: Fault): void => this.link.send('error', { requestId, ...fault }),
  ): void {
    if (++this.pendingRequests >= PENDING_REQUESTS_MAX) this.link.pause('requests');
    const bytes = this.link.input.holdRequest();
    void work()
      .catch((error: unknown) => {
        const fault = faultOf(error, this.clientFamily);
        if (fault.error === 'UnknownError')
          this.logger.error({ err: error }, 'a request failed unexpectedly');
        fail(fault);
      })
      .finally(() => {
        this.link.input.releaseRequest(bytes);
        if (--this.pendingRequests < PENDING_REQUESTS_MAX) this.link.resume('requests');
      });
  }
}
