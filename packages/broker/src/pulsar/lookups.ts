import { GemingaError, MESSAGE_BYTES_MAX, notImplemented, type Uint64 } from '@geminga/protocol';
import type { Commands, Fault } from '@geminga/protocol/pulsar';
import type { Peer } from './peer.ts';

export interface LookupContext {
  /** False while this broker is leaving, or is cut off from metadata. */
  readonly isReady: () => boolean;
  /** Named in place of the owner's own URL, by a broker that advertises none. */
  readonly ownerUrl: string | undefined;
}

/** The questions that any broker answers, about any topic. */
export class Lookups {
  constructor(
    private readonly peer: Peer,
    private readonly context: LookupContext,
    /** The client is to keep dialling the address that it came in by, and name the owner in its CONNECT. */
    private readonly keepsAddress: boolean,
  ) {}

  owner({ requestId, topic, listenerName }: Commands['lookup']): void {
    const { link, service, principal } = this.peer;
    this.serve('lookupResponse', requestId, async () => {
      if (listenerName) throw notImplemented('named listeners');
      const { broker } = await service.lookup(principal, topic);
      link.send('lookupResponse', {
        requestId,
        outcome: 'Connect',
        brokerServiceUrl: this.context.ownerUrl ?? broker.pulsarUrl,
        authoritative: true,
        proxyThroughServiceUrl: this.keepsAddress,
      });
    });
  }

  partitions({ requestId, topic }: Commands['partitionedMetadata']): void {
    const { link, service, principal } = this.peer;
    this.serve('partitionedMetadataResponse', requestId, async () => {
      const partitions = await service.countPartitions(principal, topic);
      link.send('partitionedMetadataResponse', { requestId, outcome: 'Success', partitions });
    });
  }

  /** The list is unfiltered, so clients apply their pattern themselves. */
  topics({ requestId, namespace, mode }: Commands['topicsOfNamespace']): void {
    const { link, service, principal } = this.peer;
    this.peer.serve(requestId, async () => {
      if (mode === 'nonPersistent') throw notImplemented('non-persistent topics');
      const topics = (await service.listTopics(principal, namespace)).map(({ full }) => full);
      // Clients drop the connection on a larger frame.
      if (topics.reduce((bytes, topic) => bytes + Buffer.byteLength(topic) + 3, 0) > MESSAGE_BYTES_MAX) {
        throw new GemingaError('MessageTooLarge', `${namespace} has too many topics to list in one frame`);
      }
      link.send('topicsOfNamespaceResponse', { requestId, topics });
    });
  }

  private serve(
    response: 'lookupResponse' | 'partitionedMetadataResponse',
    requestId: Uint64,
    work: () => Promise<void>,
  ): void {
    const { link, clientFamily } = this.peer;
    this.peer.serve(requestId, work, (fault: Fault) => {
      const isPassing = fault.error === 'ServiceNotReady';
      // Go gives up on a failed response. After an ERROR it backs off, and asks its next service address.
      if (isPassing && clientFamily === 'go') return link.send('error', { requestId, ...fault });
      // Here, ServiceNotReady makes clients drop the connection and all that shares it. They retry both codes.
      const error = isPassing && this.context.isReady() ? 'MetadataError' : fault.error;
      link.send(response, { requestId, outcome: 'Failed', ...fault, error });
    });
  }
}
