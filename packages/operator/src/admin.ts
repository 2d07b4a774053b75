import { type AdminCalls, AdminClient } from '@geminga/client/admin';
import type { AdminMethod, AdminRequest } from '@geminga/protocol/admin';
import { formatAddress } from '@geminga/runtime';
import { BROKER_PORTS, CLUSTER_LABEL, COMPONENT_LABEL } from './cluster/names.ts';
import type { Cache, Index } from './kube/cache.ts';
import { isDeleted, isPodReady, type Pod } from './kube/objects.ts';

const CONNECT_TIMEOUT_MS = 2000;
const OPERATION_TIMEOUT_MS = 15_000;

export type Admin = AdminCalls;

/** A call that a planner asks for, and the Event that records it. */
export type Change = {
  [Method in AdminMethod]: {
    readonly method: Method;
    readonly request: AdminRequest<Method>;
    readonly reason: string;
    readonly message: string;
  };
}[AdminMethod];

export async function makeChange(admin: Admin, { method, request }: Change): Promise<void> {
  await (admin[method] as (request: Change['request']) => Promise<unknown>)(request);
}

/** Connections to the brokers that are ready. They go to pods, which are known sooner than a Service routes to them. */
export class Admins {
  private readonly podsOf: Index<Pod>;
  private readonly clients = new Map<string, AdminClient>();
  private turn = 0;

  constructor(pods: Cache<Pod>) {
    this.podsOf = pods.index(
      ({ metadata }) => `${metadata.namespace}/${metadata.labels?.[CLUSTER_LABEL] ?? ''}`,
    );
    pods.changed.subscribe((before, after) => {
      const address = before && addressOf(before);
      if (address === undefined || (after && addressOf(after) === address)) return;
      this.clients.get(address)?.close();
      this.clients.delete(address);
    });
  }

  /** By the name of the pod. */
  all(clusterKey: string): Map<string, Admin> {
    const admins = new Map<string, Admin>();
    for (const pod of this.podsOf(clusterKey)) {
      const isBroker = pod.metadata.labels?.[COMPONENT_LABEL] === 'broker';
      const address = isBroker && isPodReady(pod) && !isDeleted(pod) ? addressOf(pod) : undefined;
      if (address !== undefined) admins.set(pod.metadata.name, this.clientAt(address));
    }
    return admins;
  }

  /** Each in turn, so that a call that is tried again does not meet the same stuck broker. */
  any(clusterKey: string): Admin | undefined {
    const admins = [...this.all(clusterKey).values()];
    return admins[this.turn++ % admins.length];
  }

  close(): void {
    for (const client of this.clients.values()) client.close();
  }

  private clientAt(url: string): AdminClient {
    const client =
      this.clients.get(url) ??
      new AdminClient({
        url,
        connectTimeoutMs: CONNECT_TIMEOUT_MS,
        operationTimeoutMs: OPERATION_TIMEOUT_MS,
      });
    this.clients.set(url, client);
    return client;
  }
}

function addressOf({ status }: Pod): string | undefined {
  return status?.podIP === undefined
    ? undefined
    : formatAddress({ host: status.podIP, port: BROKER_PORTS.grpc });
}
