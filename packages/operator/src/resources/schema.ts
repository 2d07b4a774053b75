import { NAME_BYTES_MAX, type NameKind, namePatternOf } from '@geminga/protocol';
import { z } from 'zod';

/* What the resources' schemas are built from. The API server does the validating, so they are never parsed here. */

/** A check in CEL. One that names `oldSelf` applies to updates. */
export interface Rule {
  readonly rule: string;
  readonly message: string;
}

export function checked<Schema extends z.ZodType>(schema: Schema, ...rules: Rule[]): Schema {
  return schema.meta({ ...schema.meta(), 'x-kubernetes-validations': rules });
}

/** A value whose JSON Schema is given as it is. */
export function verbatim<Value>(schema: Readonly<Record<string, unknown>>): z.ZodType<Value, Value> {
  return z.custom<Value>().meta(schema);
}

/** A part of one of Kubernetes' own objects, which it checks when the operator passes it on. */
export function passedOn<Value>(): z.ZodType<Value, Value> {
  return verbatim({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
}

/** The optional field can be neither added, changed nor removed. */
export function fixed(field: string): Rule {
  return {
    rule: `has(self.${field}) == has(oldSelf.${field}) && (!has(self.${field}) || self.${field} == oldSelf.${field})`,
    message: `${field.replaceAll('_', '')} cannot be changed`,
  };
}

export const DNS_LABEL = '[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?';

/** Of Kubernetes. */
export const namespaceOrAll = z.string().regex(new RegExp(`^(\\*|${DNS_LABEL})$`));

export const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/);

/** Within Geminga. The brokers refuse the few bad names that a schema cannot tell, and the status says so. */
export function nameOf(kind: NameKind): z.ZodString {
  return z
    .string()
    .max(NAME_BYTES_MAX)
    .regex(new RegExp(namePatternOf(kind), 'u'));
}

/** Who a client has signed in as. */
export const role = nameOf('role');

export const texts = z.record(z.string(), z.string());

export const image = z.string().max(1024).regex(/^\S+$/);

/** The names of Services, pods and their labels are made from this one, and must fit in 63 characters. */
export const SHORT_NAME: Rule = {
  rule: "self.metadata.name.matches('^[a-z]([-a-z0-9]{0,43}[a-z0-9])?$')",
  message: 'the name must begin with a letter, and be at most 45 lower-case letters, digits and dashes',
};
