import { type Quota, QUOTA_FIELD_NAMES, QUOTA_FIELDS } from '@geminga/protocol';
import { z } from 'zod';
import { checked, DNS_LABEL, nameOf, role, verbatim } from './schema.ts';

/* The parts of Tenants, Namespaces and Topics that say who may use them, and how much. */

/** `NAME` or `KUBERNETES_NAMESPACE/NAME` */
export const serviceAccount = z
  .string()
  .max(200)
  .regex(new RegExp(`^(${DNS_LABEL}/)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`));

const grant = checked(
  z.object({
    serviceAccount: serviceAccount
      .optional()
      .describe('A service account, as NAME in this Kubernetes namespace or KUBERNETES_NAMESPACE/NAME.'),
    role: role.optional().describe('A role that signs in another way.'),
    actions: z
      .array(z.enum(['produce', 'consume', 'replicate']))
      .min(1)
      .max(3)
      .describe('What it may do. A peer cluster needs replicate, on the Namespace.'),
    subscriptions: z
      .array(nameOf('subscription'))
      .min(1)
      .max(100)
      .optional()
      .describe('The only subscriptions that it may consume. By default, all.'),
  }),
  { rule: 'has(self.role) != has(self.serviceAccount)', message: 'a grant has a serviceAccount or a role' },
  {
    rule: "!has(self.subscriptions) || 'consume' in self.actions",
    message: 'subscriptions go with the action consume',
  },
);

export type Grant = z.output<typeof grant>;

export const grants = z
  .array(grant)
  .max(1000)
  .optional()
  .describe('Who may use it. Any other grant on it is revoked.');

export const quota = verbatim<Quota>({
  type: 'object',
  properties: Object.fromEntries(
    QUOTA_FIELD_NAMES.map((name) => {
      const { schema, description } = QUOTA_FIELDS[name];
      return [name, { ...schema, description: `${description}.` }];
    }),
  ),
})
  .optional()
  .describe('The limits for all its topics together. What is left out has no limit.');
