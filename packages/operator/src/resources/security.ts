import { namePatternOf } from '@geminga/protocol';
import { z } from 'zod';
import { checked, objectName, role } from './schema.ts';

/* The parts of a Cluster that say who may connect, and how. They name Secrets, and have no room for a secret. */

const word = z.string().max(1024).regex(/^\S+$/);

const tokens = z.object({
  secret: objectName
    .optional()
    .describe('A Secret whose secret.key signs tokens, as in geminga tokens create.'),
  publicKeySecret: objectName.optional().describe('A Secret whose public.key verifies tokens.'),
  jwksUrl: z
    .string()
    .max(1024)
    .regex(/^https:\/\/[^\s@]+$/)
    .optional()
    .describe("Where an identity provider's keys are."),
  issuer: word.optional().describe('The issuer that a token must name.'),
  audience: word.optional().describe('The audience that a token must name.'),
  roleClaim: word.optional().describe('The claim that has the role. By default, sub.'),
});

export const authSpec = z.object({
  // A flag's list has commas between its items.
  superusers: z
    .array(role.meta({ pattern: namePatternOf('role').replaceAll('[^', '[^,') }))
    .max(100)
    .optional()
    .describe('The roles that may do everything, besides the operator.'),
  tokens: checked(tokens, {
    rule: 'has(self.secret) || has(self.publicKeySecret) || has(self.jwksUrl)',
    message: 'tokens need a secret, a publicKeySecret or a jwksUrl',
  })
    .optional()
    .describe("Also accepts JSON Web Tokens that are not Kubernetes' own."),
  passwordsSecret: objectName
    .optional()
    .describe('A Secret whose passwords has a line for each user, as in --password-file.'),
  clientCaSecret: objectName
    .optional()
    .describe("A Secret whose ca.crt signs clients' certificates. The common name is the role."),
  anonymousRole: role.optional().describe('The role of a client that has no credentials.'),
});

export const tlsSpec = z.object({
  secret: objectName.describe(
    'A Secret with the tls.crt and tls.key of all pods. It must be valid for NAME.KUBERNETES_NAMESPACE.svc.',
  ),
  caConfigMap: objectName.describe('A ConfigMap whose ca.crt signed that. The operator reads it too.'),
});

export const peersSpec = z
  .array(
    z.object({
      name: z
        .string()
        .max(63)
        .regex(/^\w[-=:.\w]*$/)
        .describe('The name that the other cluster has for itself.'),
      address: z
        .string()
        .max(2048)
        .regex(/^[^\s@?#]+$/)
        .describe(
          'Its gRPC address: grpcs://HOST:PORT, or HOST:PORT without TLS. Commas go between several.',
        ),
      credentialsSecret: objectName
        .optional()
        .describe(
          'A Secret with any of token, ca.crt, tls.crt and tls.key. Naming one restarts the brokers.',
        ),
    }),
  )
  .max(64)
  .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] });
