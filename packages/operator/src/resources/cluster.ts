import { LOCAL_ONLY } from '@geminga/protocol';
import { z } from 'zod';
import { METRICS_PORT } from '../cluster/names.ts';
import type { Definition, Resource } from './definition.ts';
import { objectStoreSpec, offloadersSpec } from './lakehouse.ts';
import { policiesAt } from './policies.ts';
import { checked, fixed, image, nameOf, objectName, type Rule, SHORT_NAME, texts } from './schema.ts';
import { authSpec, peersSpec, tlsSpec } from './security.ts';
import { baseStatus, count } from './status.ts';

const etcdConnection = z.object({
  url: z
    .string()
    .max(2048)
    .regex(/^etcds?:\/\/[^\s@]+$/)
    .describe('etcd://HOST:PORT[,HOST:PORT][/PREFIX], or etcds:// for TLS.'),
  caSecret: objectName.optional().describe("A Secret whose ca.crt signed etcd's certificate."),
  certificateSecret: objectName.optional().describe('A Secret with the tls.crt and tls.key to show to etcd.'),
  credentialsSecret: objectName
    .optional()
    .describe('A Secret with the username and password to sign in with.'),
});

export const clusterSpec = z.object({
  name: checked(nameOf('cluster'), { rule: `self != '${LOCAL_ONLY}'`, message: `${LOCAL_ONLY} is reserved` })
    .optional()
    .describe("The cluster's name within Geminga. By default, that of the resource."),
  etcd: etcdConnection.describe('Where the metadata is kept. That etcd must compact its history by itself.'),
  images: z
    .object({
      broker: image.describe('The image of brokers and offloaders.'),
      bookie: image.describe('The image of bookies.'),
      pullPolicy: z
        .enum(['Always', 'IfNotPresent', 'Never'])
        .default('IfNotPresent')
        .describe('When they are pulled.'),
      pullSecrets: z.array(objectName).optional().describe('The Secrets to pull them with.'),
    })
    .describe('What the pools run. A change restarts one pod at a time, bookies first.'),
  operatorNamespace: objectName
    .optional()
    .describe('Only the operator in this Kubernetes namespace runs it, even if others watch this one.'),
  auth: authSpec
    .optional()
    .describe(
      'Makes clients sign in. Service accounts always can, with a token for the audience in the status. Without it, anyone may do anything.',
    ),
  tls: tlsSpec.optional().describe('Makes every port of every pod speak TLS, but for that of metrics.'),
  peers: peersSpec.optional().describe('The other clusters that namespaces can be replicated to.'),
  policies: policiesAt('cluster'),
  objectStore: objectStoreSpec
    .optional()
    .describe('Where tables are kept, and how brokers and offloaders get there. A change restarts them.'),
  offloaders: offloadersSpec.optional().describe('Pods that write the tables in place of the brokers.'),
  metrics: z
    .object({
      enabled: z
        .boolean()
        .describe(
          `Gives brokers, bookies and offloaders the port metrics, ${METRICS_PORT}. It has no sign-in or TLS, and shows the names of topics.`,
        ),
    })
    .optional()
    .describe('How Prometheus reaches the pods. A change restarts them.'),
  externalService: z
    .object({
      type: z.enum(['LoadBalancer', 'NodePort', 'ClusterIP']).describe('The type of the Service.'),
      annotations: texts.optional().describe('Its annotations.'),
      loadBalancerSourceRanges: z.array(z.string()).optional().describe('The networks that may connect.'),
    })
    .optional()
    .describe('Adds the Service NAME-external, for clients and peers that cannot reach pods.'),
});

const RULES: readonly Rule[] = [
  {
    // Half-way through a rollout, brokers could reach only some of the bookies.
    rule: 'has(self.tls) == has(oldSelf.tls)',
    message: 'to turn tls on or off, delete the Cluster, which keeps its volumes, and create it again',
  },
  {
    rule: 'has(self.tls) || !has(self.auth) || !has(self.auth.clientCaSecret)',
    message: 'auth.clientCaSecret needs tls',
  },
];

const NOT_ITS_OWN_PEER: Rule = {
  rule: '!has(self.spec.peers) || self.spec.peers.all(peer, peer.name != (has(self.spec.name) ? self.spec.name : self.metadata.name))',
  message: 'a peer cannot have the name of this cluster: give each cluster its own spec.name',
};

const status = baseStatus.extend({
  readyBrokers: count.optional().describe('The brokers that are ready, in all pools.'),
  readyBookies: count.optional().describe('The bookies that are ready, in all pools.'),
  readyOffloaders: count.optional().describe('The offloaders that are ready, if it has any.'),
  grpcAddress: z.string().optional().describe('Where pods connect with gRPC.'),
  pulsarUrl: z.string().optional().describe("Where pods connect with Pulsar's clients."),
  audience: z.string().optional().describe("The audience that a service account's token must have."),
  peers: z
    .array(z.string())
    .optional()
    .describe('The peers that the operator keeps, and deletes once the spec drops them.'),
});

export type Cluster = Resource<typeof clusterSpec, typeof status>;

export const CLUSTER = {
  kind: 'Cluster',
  shortName: 'gcluster',
  description:
    'A Geminga cluster: what its BrokerPools and BookiePools share. Deleting it keeps the volumes.',
  spec: checked(clusterSpec, fixed('name'), ...RULES),
  status,
  rules: [SHORT_NAME, NOT_ITS_OWN_PEER],
  columns: [
    { name: 'Brokers', type: 'integer', jsonPath: '.status.readyBrokers' },
    { name: 'Bookies', type: 'integer', jsonPath: '.status.readyBookies' },
    { name: 'Offloaders', type: 'integer', jsonPath: '.status.readyOffloaders' },
    { name: 'Address', type: 'string', jsonPath: '.status.grpcAddress' },
  ],
} satisfies Definition;
