import { CLUSTER_LABEL } from './cluster/names.ts';
import { Cache, type CacheContext } from './kube/cache.ts';
import { type Pod, PODS, STATEFUL_SETS, type StatefulSet } from './kube/objects.ts';
import type { BookiePool, BrokerPool, Cluster, Declaration } from './resources/index.ts';
import { BOOKIE_POOLS, BROKER_POOLS, CLUSTERS, NAMESPACES, TENANTS, TOPICS } from './resources/kinds.ts';

/** Stands for every Kubernetes namespace. */
export const ALL = '*';

/** All that the operator watches. Declarations can be anywhere, and name a Cluster anywhere. */
export class Watched {
  readonly clusters: Cache<Cluster>;
  readonly declarations: Readonly<Record<Declaration['kind'], Cache<Declaration>>>;
  readonly brokerPools: Cache<BrokerPool>;
  readonly bookiePools: Cache<BookiePool>;
  readonly sets: Cache<StatefulSet>;
  readonly pods: Cache<Pod>;

  /** `home` is this operator's Kubernetes namespace, and `namespaces` are those whose Clusters it runs. */
  constructor(
    private readonly home: string,
    private readonly namespaces: readonly string[],
    context: CacheContext,
  ) {
    this.clusters = new Cache(CLUSTERS, context);
    this.declarations = {
      Tenant: new Cache<Declaration>(TENANTS, context),
      Namespace: new Cache<Declaration>(NAMESPACES, context),
      Topic: new Cache<Declaration>(TOPICS, context),
    };
    this.brokerPools = new Cache(BROKER_POOLS, context);
    this.bookiePools = new Cache(BOOKIE_POOLS, context);
    this.sets = new Cache(STATEFUL_SETS, context);
    this.pods = new Cache(PODS, context);
  }

  manages(namespace: string): boolean {
    return this.namespaces.includes(ALL) || this.namespaces.includes(namespace);
  }

  runs({ metadata, spec: { operatorNamespace = this.home } }: Cluster): boolean {
    return this.manages(metadata.namespace) && operatorNamespace === this.home;
  }

  async start(): Promise<void> {
    const own = this.namespaces.includes(ALL) ? [{}] : this.namespaces.map((namespace) => ({ namespace }));
    const labelled = own.map((scope) => ({ ...scope, labelSelector: CLUSTER_LABEL }));
    await Promise.all([
      ...[this.clusters, ...Object.values(this.declarations)].map((cache) => cache.start()),
      ...[this.brokerPools, this.bookiePools].map((cache) => cache.start(own)),
      ...[this.sets, this.pods].map((cache) => cache.start(labelled)),
    ]);
  }

  close(): void {
    const { clusters, declarations, brokerPools, bookiePools, sets, pods } = this;
    for (const cache of [clusters, ...Object.values(declarations), brokerPools, bookiePools, sets, pods])
      cache.close();
  }
}
