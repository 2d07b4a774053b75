import { GemingaError } from '@geminga/protocol';
import type { Init, replication } from '@geminga/protocol/grpc';
import { principalOf } from '../grpc/admissions.ts';
import { widenForBulk } from '../grpc/windows.ts';
import { DuplexCall } from '../grpc/streaming-call.ts';
import { invalid } from '../grpc/wire.ts';
import { MEMBER_HEADER } from '../peers/member-calls.ts';
import { admitPeer } from './admission.ts';
import type { Destination, DestinationListener } from './destination.ts';
import type { Exchange } from './host.ts';
import { LocalDestination } from './local-destination.ts';
import { RemoteDestination } from './remote-destination.ts';

type Request = replication.ReplicateRequest;
type Response = Init<replication.ReplicateResponse>;

/** Reading stops here, for a peer that does not take its answers. */
export const RESPONSES_OWED_MAX = 1024;
const RESPONSE_BYTES = 256;

/** A stream of another cluster's entries, from that cluster or from the broker at which it came in. */
export class ReplicateCall
  extends DuplexCall<Request, replication.ReplicateResponse>
  implements DestinationListener
{
  readonly onRoom = (): void => this.adjustValve();
  private destination: Destination | undefined;
  private exchange: Exchange | undefined;
  private readonly responses: Response[] = [];

  /** Confirmations that wait for the caller become one. */
  respond(response: Response): void {
    const last = this.responses.at(-1);
    if (!last?.confirmed || !response.confirmed) this.responses.push(response);
    else this.responses.splice(-1, 1, { ...last, confirmed: last.confirmed + response.confirmed });
    this.wake();
  }

  end(reason: GemingaError): void {
    this.finish(reason);
  }

  protected get queuedBytes(): number {
    return this.responses.length * RESPONSE_BYTES;
  }

  protected async open(first: Request): Promise<void> {
    const { service, router } = this.context;
    if (!first.open || first.schema || first.group || first.report)
      throw invalid('the first request must set `open` alone');
    const admitted = admitPeer(service, principalOf(this.call), first.open);
    const { topic, principal } = admitted;
    const isForwarded = this.call.metadata.get(MEMBER_HEADER).length > 0;
    // Another broker's connection also carries its clients' calls.
    if (!isForwarded) widenForBulk(this.call.stream);
    this.exchange = { topic, end: (reason) => this.end(reason) };
    service.geo.exchanges.add(this.exchange);
    const { local, broker, brokerId } = await service.locator.locate(topic);
    if (local) this.destination = await LocalDestination.open(service, local, admitted, this);
    else if (isForwarded) throw new GemingaError('NotOwner', `${topic.full} has moved to ${brokerId}`);
    else this.destination = new RemoteDestination(router.context.peers.to(broker), principal, first, this);
    // The topic copies what it keeps, and a request that is passed on may wait.
    if (local) this.call.lendRequests();
  }

  protected handle(request: Request, isFirst: boolean): void {
    if (isFirst) return;
    if (request.open) throw invalid('only the first request may set `open`');
    this.destination?.take(request);
  }

  protected hasRoom(): boolean {
    return this.responses.length < RESPONSES_OWED_MAX && (this.destination?.hasRoom() ?? false);
  }

  protected nextResponse(): Response | undefined {
    const response = this.responses.shift();
    if (this.responses.length === RESPONSES_OWED_MAX - 1) this.adjustValve();
    return response;
  }

  protected async close(): Promise<void> {
    if (this.exchange) this.context.service.geo.exchanges.delete(this.exchange);
    await this.destination?.close();
  }

  protected abandon(): void {
    // The peer sends again what it has not seen confirmed, so closing has done it all.
  }
}
