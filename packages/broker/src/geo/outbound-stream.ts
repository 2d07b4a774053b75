import { GemingaError, partitionOf, type TopicName } from '@geminga/protocol';
import { type Init, type replication, toWireSchema } from '@geminga/protocol/grpc';
import { sharedBuffers } from '@geminga/runtime';
import type { PeerStream, PeerStreamListener, PeerWindow, Report } from '@geminga/topic';
import { topicIdOf } from '../cluster/records.ts';
import { encodeGroupRequest } from './group-request.ts';
import type { Exchange, GeoHost } from './host.ts';
import type { Dialer, Line, PeerLink, DialedCall } from './link.ts';
import { fromWireLog, fromWireReceipt } from './report-wire.ts';

/** One topic's call to one peer. */
export class OutboundStream implements PeerStream, Dialer, Exchange {
  readonly window: PeerWindow;
  readonly peer: string;
  private call: DialedCall | undefined;
  private sentSchemas: Set<number> | undefined;
  private isOpen = false;
  private isClosed = false;

  constructor(
    private readonly host: GeoHost,
    private readonly link: PeerLink,
    readonly topic: TopicName,
    private readonly logId: number,
    private readonly listener: PeerStreamListener,
  ) {
    this.window = link.takeWindow(topic.tenant);
    this.peer = link.cluster;
    host.exchanges.add(this);
    link.dial(this);
  }

  waiting(reason: GemingaError): void {
    this.listener.waiting(reason);
  }

  connected(call: DialedCall, line: Line): void {
    this.call = call;
    // The status says the same as the error.
    call.on('error', () => undefined);
    call.on(
      'data',
      (response: replication.ReplicateResponse) => this.call === call && this.receive(response),
    );
    call.once('status', (status) => {
      if (this.call !== call) return;
      const { reason, isAway } = this.link.ended(line, status);
      // The status can overtake the last confirmations.
      if (this.isOpen || !isAway) return this.host.clock.defer(() => this.end(reason));
      this.call = undefined;
      this.link.dial(this);
    });
    try {
      call.write({ open: this.opening() });
    } catch (error) {
      this.end(GemingaError.from(error));
    }
  }

  hasSchema(version: number): boolean {
    return this.sentSchemas?.has(version) === true;
  }

  /** The versions before it go first: the peer checks each against those that it has, as this cluster did. */
  async sendSchema(version: number): Promise<void> {
    const { schemas, purges } = this.host;
    await purges.watch();
    const [live, wanted] = await Promise.all([schemas.list(this.topic), schemas.get(this.topic, version)]);
    const earlier = live.filter((schema) => schema.version < version && !this.hasSchema(schema.version));
    for (const schema of wanted ? earlier : []) this.declare(schema.version, toWireSchema(schema));
    this.declare(version, wanted && toWireSchema(wanted));
  }

  send(ledgerId: number, entries: Buffer): void {
    const request = encodeGroupRequest(ledgerId, entries);
    sharedBuffers.give(entries);
    this.call?.write(request, () => sharedBuffers.give(request));
  }

  report(report: Report): void {
    this.call?.write({ report });
  }

  end(reason: GemingaError): void {
    if (this.isClosed) return;
    this.close();
    this.listener.closed(reason);
  }

  close(): void {
    if (!this.isClosed) this.link.returnWindow(this.topic.tenant);
    this.isClosed = true;
    this.host.exchanges.delete(this);
    this.link.forget(this);
    this.call?.cancel();
    this.call = undefined;
  }

  private opening(): Init<replication.Open> {
    const { topic, logId, host } = this;
    const open = { topic: topic.full, fromCluster: host.cluster, toCluster: this.peer, logId };
    const partition = partitionOf(topic);
    if (!partition) return open;
    const partitions = host.view.topicSpecs.records.get(topicIdOf(partition.parent))?.value.partitions ?? 0;
    if (partition.index < partitions) return { ...open, partitions };
    throw new GemingaError('Unavailable', `${partition.parent.full} has not finished growing`);
  }

  private declare(version: number, definition: Init<replication.Schema>['definition']): void {
    (this.sentSchemas ??= new Set()).add(version);
    this.call?.write({ schema: { version, definition } });
  }

  private receive({ opened, confirmed, receipt, arrived }: replication.ReplicateResponse): void {
    if (opened && !this.isOpen) {
      this.isOpen = true;
      this.link.reached();
      this.listener.opened();
    }
    if (confirmed > 0) this.listener.confirmed(confirmed);
    if (receipt) this.listener.receipt(fromWireReceipt(receipt));
    if (arrived) this.listener.arrived(fromWireLog(arrived));
  }
}
