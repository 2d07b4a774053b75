import { BUNDLES_MAX, DEFAULT_BUNDLES, PARTITION_SUFFIX_PATTERN, PARTITIONS_MAX } from '@geminga/protocol';
import { z } from 'zod';
import type { Definition, Resource } from './definition.ts';
import { policiesAt } from './policies.ts';
import { grants, quota, serviceAccount } from './rights.ts';
import { checked, DNS_LABEL, fixed, namespaceOrAll, nameOf, objectName, role, type Rule } from './schema.ts';
import { baseStatus, count } from './status.ts';

/* Tenant, Namespace and Topic: the resources that declare what lives inside a cluster. */

const deletionPolicy = z.enum(['Retain', 'Delete']).default('Retain');

const clusterReference = z
  .string()
  .max(127)
  .regex(new RegExp(`^(${DNS_LABEL}/)?${DNS_LABEL}$`))
  .optional()
  .describe(
    'The Cluster, as NAME or KUBERNETES_NAMESPACE/NAME. By default the only one in this Kubernetes namespace, or else the only one anywhere.',
  );

/** It can be added, which is how an ambiguous default is settled. */
const SAME_CLUSTER: Rule = {
  rule: '!has(oldSelf.cluster) || (has(self.cluster) && self.cluster == oldSelf.cluster)',
  message: 'cluster cannot be changed',
};

const tenantSpec = z.object({
  cluster: objectName
    .optional()
    .describe('The Cluster, in this Kubernetes namespace. By default the only one.'),
  name: nameOf('tenant').optional().describe("The tenant's name. By default, that of the resource."),
  kubernetesNamespaces: z
    .array(namespaceOrAll)
    .optional()
    .describe(
      "The Kubernetes namespaces that may declare Namespaces and Topics in it, or * for all. The Cluster's own always may.",
    ),
  allowPlacement: z
    .boolean()
    .optional()
    .describe(
      'Whether those Kubernetes namespaces may set an isolation policy or split bundles, as only superusers may.',
    ),
  adminRoles: z.array(role).max(100).optional().describe('The roles that administer it.'),
  adminServiceAccounts: z
    .array(serviceAccount)
    .max(100)
    .optional()
    .describe('The service accounts that administer it, as NAME or KUBERNETES_NAMESPACE/NAME.'),
  quota,
  allowedClusters: z
    .array(nameOf('cluster'))
    .optional()
    .describe('The clusters that it may use. By default, all.'),
  deletionPolicy: deletionPolicy.describe(
    'With Delete, deleting the resource deletes the tenant, once that has no namespaces.',
  ),
});

const namespaceSpec = z.object({
  cluster: clusterReference,
  tenant: nameOf('tenant').describe('The name of its tenant.'),
  name: nameOf('namespace').optional().describe("The namespace's name. By default, that of the resource."),
  bundles: z
    .int32()
    .min(1)
    .max(BUNDLES_MAX)
    .default(DEFAULT_BUNDLES)
    .describe('The fewest bundles that its topics are spread over. Bundles are split, and never merged.'),
  policies: policiesAt('namespace'),
  grants,
  quota,
  deletionPolicy: deletionPolicy.describe(
    'With Delete, deleting the resource deletes the namespace and every topic in it, once no Topic declares one.',
  ),
});

const topicName = (name: string): string => `!${name}.matches('.${PARTITION_SUFFIX_PATTERN}')`;

const NEVER_INACTIVE: Rule = {
  rule: '!has(self.inactiveTopics) || !self.inactiveTopics.delete',
  message: 'a declared topic would be created again, so it cannot be deleted for inactivity',
};

const topicSpec = z.object({
  cluster: clusterReference,
  tenant: nameOf('tenant').describe('The name of its tenant.'),
  namespace: nameOf('namespace').describe('The name of its namespace within that tenant.'),
  name: nameOf('topic').optional().describe("The topic's name. By default, that of the resource."),
  persistent: z
    .boolean()
    .optional()
    .describe('With false, it is the non-persistent topic of that name, which stores nothing.'),
  partitions: checked(
    count.max(PARTITIONS_MAX),
    { rule: 'self >= oldSelf', message: 'a topic cannot have fewer partitions than before' },
    { rule: 'oldSelf > 0 || self == 0', message: 'a topic without partitions cannot be given any' },
  )
    .default(0)
    .describe('How many partitions it has. It can be raised, unless it is 0, which means not partitioned.'),
  policies: policiesAt('topic', NEVER_INACTIVE),
  grants,
  deletionPolicy: deletionPolicy.describe(
    'With Delete, deleting the resource deletes the topic and its messages, once it has no clients.',
  ),
});

const status = baseStatus.extend({
  name: z.string().optional().describe('Its full name within Geminga.'),
  cluster: z
    .string()
    .optional()
    .describe('The Cluster in which this resource holds that name, as KUBERNETES_NAMESPACE/NAME.'),
  deletionPolicy: z.enum(['Retain', 'Delete']).optional().describe('The deletion policy that is in force.'),
});

export type Tenant = Resource<typeof tenantSpec, typeof status> & { readonly kind: 'Tenant' };
export type Namespace = Resource<typeof namespaceSpec, typeof status> & { readonly kind: 'Namespace' };
export type Topic = Resource<typeof topicSpec, typeof status> & { readonly kind: 'Topic' };
export type Declaration = Tenant | Namespace | Topic;

const FULL_NAME = { name: 'Full name', type: 'string', jsonPath: '.status.name' } as const;
const HELD_IN = { name: 'Cluster', type: 'string', jsonPath: '.status.cluster', priority: 1 } as const;

export const TENANT = {
  kind: 'Tenant',
  shortName: 'gtenant',
  description: 'A tenant of a Geminga cluster. It belongs in the Kubernetes namespace of its Cluster.',
  spec: checked(tenantSpec, SAME_CLUSTER, fixed('name')),
  status,
  columns: [FULL_NAME, HELD_IN],
} satisfies Definition;

export const NAMESPACE = {
  kind: 'Namespace',
  shortName: 'gns',
  description: 'A namespace of a Geminga tenant: topics that share policies. It is no Kubernetes namespace.',
  spec: checked(namespaceSpec, SAME_CLUSTER, fixed('tenant'), fixed('name')),
  status,
  columns: [FULL_NAME, HELD_IN],
} satisfies Definition;

export const TOPIC = {
  kind: 'Topic',
  shortName: 'gtopic',
  description: 'A topic of a Geminga namespace.',
  // `namespace` is a reserved word in CEL.
  spec: checked(
    topicSpec,
    SAME_CLUSTER,
    fixed('tenant'),
    fixed('__namespace__'),
    fixed('name'),
    fixed('persistent'),
  ),
  status,
  rules: [
    {
      rule: `has(self.spec.name) ? ${topicName('self.spec.name')} : ${topicName('self.metadata.name')}`,
      message: 'only the name of a partition ends in -partition-N',
    },
  ],
  columns: [FULL_NAME, { name: 'Partitions', type: 'integer', jsonPath: '.spec.partitions' }, HELD_IN],
} satisfies Definition;
