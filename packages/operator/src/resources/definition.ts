import { z } from 'zod';
import { type KubeObject, pluralOf } from '../kube/objects.ts';
import { checked, type Rule } from './schema.ts';

export const GROUP = 'geminga.dev';
export const API_VERSION = `${GROUP}/v1alpha1`;

/** One of ours, as the API server returns it: with its defaults filled in. */
export interface Resource<Spec extends z.ZodType, Status extends z.ZodType> extends KubeObject {
  readonly spec: z.output<Spec>;
  readonly status?: z.output<Status>;
}

interface Column {
  readonly name: string;
  readonly type: 'string' | 'integer' | 'date';
  readonly jsonPath: string;
  /** With 1, only `-o wide` shows it. */
  readonly priority?: 1;
}

export interface Definition {
  readonly kind: string;
  readonly shortName: string;
  readonly description: string;
  readonly spec: z.ZodType;
  readonly status: z.ZodType;
  /** Those that see the whole resource. */
  readonly rules?: readonly Rule[];
  readonly columns: readonly Column[];
  readonly isScalable?: true;
}

export interface Crd {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string };
  readonly spec: object;
}

const READY = '.status.conditions[?(@.type=="Ready")]';

const COMMON_COLUMNS: readonly Column[] = [
  { name: 'Ready', type: 'string', jsonPath: `${READY}.status` },
  { name: 'Reason', type: 'string', jsonPath: `${READY}.reason` },
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
  { name: 'Message', type: 'string', jsonPath: `${READY}.message`, priority: 1 },
];

const SCALE = {
  specReplicasPath: '.spec.replicas',
  statusReplicasPath: '.status.replicas',
  labelSelectorPath: '.status.selector',
};

export function crdOf(definition: Definition): Crd {
  const { kind, shortName, columns, isScalable } = definition;
  const plural = pluralOf(kind);
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind, plural, singular: kind.toLowerCase(), shortNames: [shortName], categories: ['geminga'] },
      versions: [
        {
          name: 'v1alpha1',
          served: true,
          storage: true,
          subresources: { status: {}, ...(isScalable && { scale: SCALE }) },
          additionalPrinterColumns: [...columns, ...COMMON_COLUMNS],
          schema: { openAPIV3Schema: schemaOf(definition) },
        },
      ],
    },
  };
}

function schemaOf({ description, spec, status, rules }: Definition): z.core.JSONSchema.BaseSchema {
  const described = spec.describe('What is wanted.');
  const resource = z
    .object({
      spec: spec.safeParse({}).success ? described.prefault({}) : described,
      // Until the operator has seen it, `helm --wait` and its like would take a resource with no status for ready.
      status: status.prefault({ observedGeneration: 0 }).describe('What the operator has found.'),
    })
    .describe(description);
  return structural(
    z.toJSONSchema(rules ? checked(resource, ...rules) : resource, {
      target: 'openapi-3.0',
      io: 'input',
      unrepresentable: 'any',
    }),
  );
}

/** Kubernetes refuses unknown fields by itself, and does not allow a schema to say so. */
function structural<Schema>(schema: Schema): Schema {
  const kept = (key: string, value: unknown): unknown =>
    key === 'additionalProperties' && value === false ? undefined : value;
  return JSON.parse(JSON.stringify(schema, kept)) as Schema;
}
