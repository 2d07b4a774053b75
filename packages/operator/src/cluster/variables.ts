import type { V1EnvVar } from '@kubernetes/client-node';

type Source = NonNullable<V1EnvVar['valueFrom']>;

/** One that is undefined is left out. */
export type Variables = Record<string, string | number | boolean | Source | undefined>;

export function variablesFor(variables: Variables, nameOf = (key: string): string => key): V1EnvVar[] {
  return Object.entries(variables).flatMap(([key, value]) => {
    if (value === undefined) return [];
    return {
      name: nameOf(key),
      ...(typeof value === 'object' ? { valueFrom: value } : { value: `${value}` }),
    };
  });
}

export function fromField(fieldPath: string): Source {
  return { fieldRef: { fieldPath } };
}

/** Kubernetes would expand `$(NAME)`. */
export function literally(text: string): string {
  return text.replaceAll('$', () => '$$');
}
