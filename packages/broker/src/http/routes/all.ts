import type { Metrics } from '@geminga/runtime';
import type { Route } from '../route.ts';
import { clusterRoutes } from './cluster.ts';
import { internalsRoutes } from './internals.ts';
import { offloadRoutes } from './offload.ts';
import { lookupRoutes } from './lookup.ts';
import { messageRoutes } from './messages.ts';
import { metricsRoute } from './metrics.ts';
import { namespaceRoutes } from './namespaces.ts';
import { permissionRoutes } from './permissions.ts';
import { policyRoutes } from './policies.ts';
import { probeRoutes } from './probes.ts';
import { quotaRoutes } from './quotas.ts';
import { replicationRoutes } from './replication.ts';
import { schemaRoutes } from './schemas.ts';
import { statsRoutes } from './stats.ts';
import { subscriptionRoutes } from './subscriptions.ts';
import { tenantRoutes } from './tenants.ts';
import { topicRoutes } from './topics.ts';

/** Where two fit a path, the first counts. */
export function allRoutes(isReady: () => boolean, version: string, metrics?: Metrics): Route[] {
  return [
    ...probeRoutes(isReady, version),
    metricsRoute(metrics),
    ...clusterRoutes,
    ...tenantRoutes,
    ...quotaRoutes,
    ...namespaceRoutes,
    ...topicRoutes,
    ...permissionRoutes,
    ...subscriptionRoutes,
    ...messageRoutes,
    ...statsRoutes,
    ...internalsRoutes,
    ...offloadRoutes,
    ...schemaRoutes,
    ...replicationRoutes,
    ...policyRoutes,
    ...lookupRoutes,
  ];
}
