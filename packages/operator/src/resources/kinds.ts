import type { Kind } from '../kube/objects.ts';
import { API_VERSION as apiVersion } from './definition.ts';
import type { BookiePool, BrokerPool, Cluster, Namespace, Tenant, Topic } from './index.ts';

export const CLUSTERS: Kind<Cluster> = { apiVersion, kind: 'Cluster' };
export const BROKER_POOLS: Kind<BrokerPool> = { apiVersion, kind: 'BrokerPool' };
export const BOOKIE_POOLS: Kind<BookiePool> = { apiVersion, kind: 'BookiePool' };
export const TENANTS: Kind<Tenant> = { apiVersion, kind: 'Tenant' };
export const NAMESPACES: Kind<Namespace> = { apiVersion, kind: 'Namespace' };
export const TOPICS: Kind<Topic> = { apiVersion, kind: 'Topic' };
