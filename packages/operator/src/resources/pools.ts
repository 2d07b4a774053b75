import { LABEL_PATTERN } from '@geminga/protocol';
import { z } from 'zod';
import { ZONE_LABEL } from '../cluster/names.ts';
import type { Definition, Resource } from './definition.ts';
import { podOptions, resources } from './pod.ts';
import { checked, fixed, image, objectName, type Rule, SHORT_NAME } from './schema.ts';
import { serverSettings } from './settings.ts';
import { baseStatus, count } from './status.ts';

const replicas = count.max(1000);

const BOUNDS: Rule = {
  rule: 'self.minReplicas <= self.maxReplicas',
  message: 'minReplicas cannot be above maxReplicas',
};

const ONE_ZONE: Rule = {
  rule: `!(has(self.zone) && has(self.pod) && has(self.pod.nodeSelector) && '${ZONE_LABEL}' in self.pod.nodeSelector)`,
  message: `zone sets ${ZONE_LABEL}, so pod.nodeSelector cannot`,
};

const autoscaling = z.object({
  minReplicas: replicas.min(1).describe('The fewest pods.'),
  maxReplicas: replicas.min(1).describe('The most pods.'),
  settlingSeconds: count
    .default(300)
    .describe('How long the need for more pods, or for fewer, must last before the pool is scaled.'),
});

const percent = z.int32().min(1).max(95);

const common = z.object({
  cluster: objectName.describe('The Cluster, in this Kubernetes namespace.'),
  declaredReplicas: replicas
    .optional()
    .describe(
      'Copied to replicas whenever it changes. Helm and GitOps set this one, so that they never undo a scaling.',
    ),
  image: image.optional().describe("Replaces the Cluster's image for this pool."),
  settings: serverSettings().optional().describe('Settings of the server, by the names of its flags.'),
  resources: resources
    .default({ requests: { cpu: '100m', memory: '256Mi' }, limits: { memory: '1Gi' } })
    .describe('The CPU and memory of each pod.'),
  zone: z
    .string()
    .regex(/^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$/)
    .optional()
    .describe(
      "Keeps the pods in this topology.kubernetes.io/zone. A ledger's replicas are spread over zones.",
    ),
  pod: podOptions.optional().describe('What else each pod is given.'),
});

const AUTOSCALING = 'Has the operator set replicas. Do not combine it with a HorizontalPodAutoscaler.';

export const brokerSpec = common.extend({
  replicas: replicas.default(2).describe('How many brokers there are.'),
  labels: checked(
    z.record(z.string(), z.string().regex(new RegExp(LABEL_PATTERN))).meta({ maxProperties: 16 }),
    {
      rule: `self.all(key, key.matches('${LABEL_PATTERN}'))`,
      message: 'the name of a label is made of letters, digits and - _ . /',
    },
  )
    .optional()
    .describe('The labels that isolation policies can ask for.'),
  autoscaling: checked(
    autoscaling.extend({
      targetLoadPercent: percent.default(60).describe("The brokers' mean load, as a share of one core."),
    }),
    BOUNDS,
  )
    .optional()
    .describe(AUTOSCALING),
});

const volumeSize = z
  .string()
  .max(16)
  .regex(/^[1-9][0-9]*(Gi?|Ti?)$/)
  .describe('The least that it holds, in whole G, Gi, T or Ti.');

const storageClassName = objectName
  .optional()
  .describe("Its storage class. By default, the cluster's default.");

export const bookieSpec = common.extend({
  replicas: replicas.default(3).describe('How many bookies there are. One is drained before it is removed.'),
  storage: z
    .object({
      journal: checked(
        z.object({ size: volumeSize.default('10Gi'), storageClassName }),
        fixed('size'),
        fixed('storageClassName'),
      )
        .prefault({})
        .describe('Takes every write, so it should be fast.'),
      data: checked(
        z.object({ size: volumeSize.default('50Gi'), storageClassName }),
        fixed('storageClassName'),
      )
        .prefault({})
        .describe('Holds what is kept for long. It can grow, if its storage class allows that.'),
    })
    .prefault({})
    .describe('The two volumes of each bookie.'),
  autoscaling: checked(
    autoscaling.extend({
      targetDiskPercent: percent.default(70).describe('How full a bookie should get.'),
    }),
    BOUNDS,
  )
    .optional()
    .describe(AUTOSCALING),
});

const status = baseStatus.extend({
  replicas: count.optional().describe('The pods that exist.'),
  readyReplicas: count.optional().describe('The pods that are ready.'),
  updatedReplicas: count.optional().describe('The pods that run the current spec.'),
  selector: z.string().optional().describe('Selects the pods, for a HorizontalPodAutoscaler.'),
});

export type BrokerPool = Resource<typeof brokerSpec, typeof status> & { readonly kind: 'BrokerPool' };
export type BookiePool = Resource<typeof bookieSpec, typeof status> & { readonly kind: 'BookiePool' };
export type Pool = BrokerPool | BookiePool;

const POOL = {
  status,
  rules: [SHORT_NAME],
  isScalable: true,
  columns: [
    { name: 'Cluster', type: 'string', jsonPath: '.spec.cluster' },
    { name: 'Desired', type: 'integer', jsonPath: '.spec.replicas' },
    { name: 'Serving', type: 'integer', jsonPath: '.status.readyReplicas' },
    { name: 'Up-to-date', type: 'integer', jsonPath: '.status.updatedReplicas' },
  ],
} satisfies Partial<Definition>;

export const BROKER_POOL = {
  ...POOL,
  kind: 'BrokerPool',
  shortName: 'gbrokers',
  description: 'Brokers of a Cluster that are alike. Each hands its topics over before it stops.',
  spec: checked(brokerSpec, ONE_ZONE, fixed('cluster')),
} satisfies Definition;

export const BOOKIE_POOL = {
  ...POOL,
  kind: 'BookiePool',
  shortName: 'gbookies',
  description: 'Bookies of a Cluster that are alike. Deleting the pool drains them, as scaling it to 0 does.',
  spec: checked(bookieSpec, ONE_ZONE, fixed('cluster'), fixed('zone')),
} satisfies Definition;
