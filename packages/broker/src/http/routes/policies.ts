import {
  POLICIES,
  type Policies,
  type PolicyLevel,
  type PolicyName,
  type PolicyOverrides,
} from '@geminga/protocol';
import type { PolicyScope } from '@geminga/protocol/admin';
import { type Fields, fieldsOf, integerOf } from '../body.ts';
import { Refusal } from '../refusal.ts';
import { type Call, NAMESPACE, namespaceOf, type Route, route, TOPIC, topicOf, V2 } from '../route.ts';

/** How a policy looks over REST. */
interface Shape<Value> {
  /** The last segment of its paths. */
  readonly path: string;
  /** Its field among all the policies of a namespace. */
  readonly field: string;
  toJson(value: Value): unknown;
  /** The admin service checks what this returns. */
  fromJson(json: unknown): unknown;
}

const SHAPES: { readonly [Name in PolicyName]: Shape<Policies[Name]> } = {
  persistence: {
    path: 'persistence',
    field: 'persistence',
    toJson: ({ ensemble, writeQuorum, ackQuorum }) => ({
      bookkeeperEnsemble: ensemble,
      bookkeeperWriteQuorum: writeQuorum,
      bookkeeperAckQuorum: ackQuorum,
      managedLedgerMaxMarkDeleteRate: 0,
    }),
    fromJson(json) {
      const names = ['bookkeeperEnsemble', 'bookkeeperWriteQuorum', 'bookkeeperAckQuorum'];
      const fields = fieldsOf('a persistence policy', json, names);
      const [ensemble, writeQuorum, ackQuorum] = names.map((name) => integerOf(name, fields[name]));
      return { ensemble, writeQuorum, ackQuorum };
    },
  },
  isolation: oursAlone('isolation'),
};

const LEVELS: Record<PolicyLevel, { path: string; targetOf(call: Call): Promise<undefined> | string }> = {
  cluster: {
    path: `${V2}/clusters/:cluster`,
    async targetOf({ admin, principal, name }) {
      await admin.getCluster(principal, { cluster: name('cluster') });
    },
  },
  namespace: { path: NAMESPACE, targetOf: namespaceOf },
  topic: { path: TOPIC, targetOf: topicOf },
};

const ROWS = Object.entries(SHAPES) as [PolicyName, Shape<unknown>][];
const NAMESPACE_ROWS = ROWS.filter(([name]) => POLICIES[name].levels.includes('namespace'));

export const NAMESPACE_POLICY_FIELDS = NAMESPACE_ROWS.map(([, { field }]) => field);

export const policyRoutes: Route[] = ROWS.flatMap(([name, shape]) =>
  POLICIES[name].levels.flatMap((level) => routesOf(name, shape, level)),
);

export function policiesAsFields(policies: PolicyOverrides): Fields {
  const set = NAMESPACE_ROWS.filter(([name]) => policies[name] !== undefined);
  return Object.fromEntries(set.map(([name, shape]) => [shape.field, shape.toJson(policies[name])]));
}

export function policiesInFields(fields: Fields): Fields {
  const set = NAMESPACE_ROWS.filter(([, { field }]) => fields[field] !== undefined && fields[field] !== null);
  return Object.fromEntries(set.map(([name, shape]) => [name, shape.fromJson(fields[shape.field])]));
}

function oursAlone<Value>(name: PolicyName): Shape<Value> {
  return { path: name, field: name, toJson: (value) => value, fromJson: (json) => json };
}

function routesOf(name: PolicyName, shape: Shape<unknown>, level: PolicyLevel): Route[] {
  const path = `${LEVELS[level].path}/${shape.path}`;
  const policyOf = async (call: Call): Promise<PolicyScope & { name: string }> => ({
    level,
    name,
    target: await LEVELS[level].targetOf(call),
  });
  const get = async (call: Call): Promise<unknown> => {
    const request = { ...(await policyOf(call)), effective: call.query.flag('applied') };
    const [policy] = (await call.admin.getPolicies(call.principal, request)).policies;
    return policy && shape.toJson(policy.value);
  };
  const set = async (call: Call): Promise<unknown> => {
    if (call.body === undefined) throw new Refusal(400, `the body must be the ${name} policy`);
    return call.admin.setPolicy(call.principal, {
      ...(await policyOf(call)),
      value: shape.fromJson(call.body),
    });
  };
  return [
    route('GET', path, get, { query: ['applied'] }),
    route('POST', path, set, { takesBody: true, statuses: { InvalidArgument: 400 } }),
    route('DELETE', path, async (call) => call.admin.removePolicy(call.principal, await policyOf(call))),
  ];
}
