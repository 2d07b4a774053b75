import { z } from 'zod';

const condition = z.object({
  type: z.string().describe('Ready, Stalled while the spec cannot be met, or for a Cluster, Available.'),
  status: z.enum(['True', 'False']).describe('Whether it holds.'),
  reason: z.string().describe('Why, in one word.'),
  message: z.string().describe('Why, in a sentence.'),
  observedGeneration: z.number().meta({ type: 'integer', description: 'The generation that it is about.' }),
  lastTransitionTime: z.string().meta({ format: 'date-time', description: 'When its status last changed.' }),
});

export type Condition = z.infer<typeof condition>;

/** What every status has. */
export const baseStatus = z.object({
  observedGeneration: z
    .number()
    .meta({ type: 'integer', description: 'The generation that the operator last acted on.' }),
  conditions: z
    .array(condition)
    .optional()
    .meta({
      description: 'How things stand.',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['type'],
    }),
});

export type BaseStatus = z.infer<typeof baseStatus>;

export const count = z.int32().min(0);
