import { z } from 'zod';
import { clusterSpec } from '../resources/cluster.ts';
import { podOptions, resources } from '../resources/pod.ts';
import { bookieSpec, brokerSpec } from '../resources/pools.ts';
import { image, namespaceOrAll, objectName, passedOn } from '../resources/schema.ts';
import { monitoringValues } from './monitoring-values.ts';

const { etcd, images, offloaders, auth, tls, ...shared } = clusterSpec.omit({ metrics: true }).shape;
const SET_BY_CHART = { cluster: true, declaredReplicas: true } as const;

const values = z.object({
  global: passedOn().optional().describe('What a parent chart hands down. It is not used.'),
  image: z.object({
    registry: image.describe('Where geminga-broker, geminga-bookie and geminga-operator are.'),
    tag: z.string().describe("By default, the chart's appVersion."),
    pullPolicy: images.shape.pullPolicy,
    pullSecrets: images.shape.pullSecrets,
  }),
  operator: z.object({
    enabled: z.boolean().describe('Without it, another operator must run this Kubernetes namespace.'),
    replicas: z.int32().min(0).describe('One leads, and the others stand by.'),
    namespaces: z
      .array(namespaceOrAll)
      .describe('Further Kubernetes namespaces whose Clusters it runs, or * for all.'),
    settings: brokerSpec.shape.settings,
    resources,
    pod: podOptions.optional(),
  }),
  cluster: z.object({
    enabled: z.boolean().describe('Without it, only the operator is installed.'),
    ...shared,
  }),
  auth: auth.unwrap().extend({ enabled: z.boolean().describe('Without it, anyone may do anything.') }),
  tls: tls
    .unwrap()
    .partial()
    .extend({
      enabled: z.boolean().describe('Without it, tokens and messages can be read on the network.'),
      extraHosts: z
        .array(z.string().regex(/^[-*:.A-Za-z0-9]+$/))
        .describe("Further names and addresses for the certificate, such as a load balancer's."),
      issuerRef: z
        .object({ name: objectName, kind: z.string().optional(), group: objectName.optional() })
        .optional()
        .describe("Has this issuer of cert-manager's make the certificate."),
    }),
  networkPolicy: z.object({
    enabled: z.boolean().describe('Whether only the pods that need to may reach etcd and the bookies.'),
    clients: z.array(passedOn()).describe("Who may reach the brokers, as in a rule's from. By default, all."),
  }),
  etcd: z.object({
    tls: z.object({
      enabled: z.boolean().describe('It cannot be changed later.'),
      certManager: z.boolean().describe('Has cert-manager make the CA and the certificates.'),
      memberSecret: objectName.optional().describe('Your own ca.crt, tls.crt and tls.key, for the members.'),
      clientSecret: objectName.optional().describe('The same for brokers, bookies and offloaders.'),
    }),
    external: etcd.optional().describe('An etcd to use in place of the one in this chart.'),
    image,
    pullPolicy: images.shape.pullPolicy,
    replicas: z.literal([1, 3, 5]).describe('It cannot be changed later.'),
    compactionRetention: z
      .string()
      .regex(/^[1-9]\d*[mh]$/)
      .describe('How much history is kept, as in 30m or 1h.'),
    storage: z.object({
      size: z.string().regex(/^[1-9]\d*[GT]i?$/),
      storageClassName: objectName.optional(),
    }),
    resources,
    pod: podOptions.optional(),
  }),
  brokers: brokerSpec.omit(SET_BY_CHART),
  bookies: bookieSpec.omit(SET_BY_CHART),
  offloaders,
  // `helm upgrade --reuse-values` brings none from a release that had none.
  monitoring: monitoringValues.optional(),
});

export function chartValuesSchema(): object {
  return z.toJSONSchema(values, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema: schema }) {
      // Or a misspelt value would be ignored.
      if (schema.properties) schema.additionalProperties = false;
      // The chart turns these into text.
      if (schema['x-kubernetes-int-or-string'])
        Object.assign(schema, { type: ['string', 'number', 'boolean'] });
      delete schema['x-kubernetes-validations'];
      delete schema.default;
    },
  });
}
