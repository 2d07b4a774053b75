import type {
  V1Affinity,
  V1EnvVar,
  V1PodSecurityContext,
  V1Toleration,
  V1TopologySpreadConstraint,
} from '@kubernetes/client-node';
import { z } from 'zod';
import { OWN_LABELS } from '../cluster/names.ts';
import { checked, objectName, passedOn, texts, verbatim } from './schema.ts';

export const numberOrText = verbatim<number | string>({ 'x-kubernetes-int-or-string': true });

const quantities = z.record(z.string(), numberOrText);

export const resources = z.object({
  requests: quantities.optional().describe('What is set aside for it.'),
  limits: quantities.optional().describe('The most that it may use.'),
});

export const podOptions = z.object({
  labels: checked(texts, {
    rule: `${JSON.stringify(OWN_LABELS)}.all(key, !(key in self))`,
    message: `the operator sets ${OWN_LABELS.join(', ')}`,
  })
    .optional()
    .describe('More labels.'),
  annotations: texts.optional().describe('More annotations.'),
  env: z.array(passedOn<V1EnvVar>()).optional().describe('More environment variables.'),
  nodeSelector: texts.optional().describe('The labels that its node must have.'),
  tolerations: z.array(passedOn<V1Toleration>()).optional().describe('The taints that it tolerates.'),
  affinity: passedOn<V1Affinity>().optional().describe('Replaces the preference for a node of its own.'),
  topologySpreadConstraints: z
    .array(passedOn<V1TopologySpreadConstraint>())
    .optional()
    .describe('Replaces the spread over zones and nodes.'),
  priorityClassName: objectName.optional().describe('Its priority class.'),
  securityContext: passedOn<V1PodSecurityContext>()
    .optional()
    .describe('Replaces the user, group and fsGroup of 1000. An empty one leaves them to the platform.'),
});
