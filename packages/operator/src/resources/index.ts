import { CLUSTER } from './cluster.ts';
import { NAMESPACE, TENANT, TOPIC } from './declarations.ts';
import type { Definition } from './definition.ts';
import { BOOKIE_POOL, BROKER_POOL } from './pools.ts';

export type { Cluster } from './cluster.ts';
export type { Declaration, Namespace, Tenant, Topic } from './declarations.ts';
export type { BookiePool, BrokerPool, Pool } from './pools.ts';
export type { BaseStatus, Condition } from './status.ts';

export const DEFINITIONS: readonly Definition[] = [
  CLUSTER,
  BROKER_POOL,
  BOOKIE_POOL,
  TENANT,
  NAMESPACE,
  TOPIC,
];
