import { BookieAdmin } from '@geminga/ledger';
import {
  GemingaError,
  isPolicyName,
  type LakehousePolicy,
  parseNamespaceName,
  parseTopicName,
  POLICIES,
  type Policies,
  POLICY_NAMES,
  type PolicyDefinition,
  type PolicyLevel,
  type PolicyName,
  type PolicyOverrides,
  quote,
  topicIdOf,
  type TopicName,
} from '@geminga/protocol';
import type { PolicyScope } from '@geminga/protocol/admin';
import type { Ajv, DefinedError } from 'ajv';
import { baseLocationOf, fitsPolicy } from '../offload/places.ts';
import { resolvedPlace, tableRecords } from '../offload/records.ts';
import type { AdminCall } from './call.ts';

let validator: Promise<Ajv> | undefined;

/** With a level, it also refuses a policy that cannot be set there. */
export function checkPolicyName(name: string, level?: PolicyLevel): PolicyName {
  if (!isPolicyName(name))
    throw invalid(`there is no policy ${quote(name)}: there are ${POLICY_NAMES.join(', ')}`);
  const { levels } = POLICIES[name];
  if (level === undefined || levels.includes(level)) return name;
  throw invalid(`${name} cannot be set on a ${level}, only on a ${levels.join(' or ')}`);
}

/** Isolation chooses among brokers that may be kept for other tenants. */
export function checkMayChange(call: AdminCall, name: PolicyName): void {
  if (name === 'isolation') call.cluster('administer');
}

/** Takes a user's object of policies by name, and returns it if all of them can be set in that scope. */
export async function checkPolicies(
  call: AdminCall,
  { level, target = '' }: PolicyScope,
  given: unknown,
): Promise<PolicyOverrides> {
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    throw invalid('the policies must be an object, with a value for each name');
  }
  for (const [text, value] of Object.entries(given)) {
    const name = checkPolicyName(text, level);
    checkMayChange(call, name);
    await checkValue(name, value);
  }
  const policies: PolicyOverrides = given;
  if (policies.persistence) await checkQuorums(call, policies.persistence);
  if (policies.lakehouse && policies.lakehouse.format !== 'none')
    baseLocationOf(policies.lakehouse, call.broker.tables.tiering);
  if (policies.lakehouse && level !== 'cluster') {
    const { tenant } = level === 'topic' ? parseTopicName(target) : parseNamespaceName(target);
    call.broker.options.allowedLocations?.check(policies.lakehouse, tenant);
  }
  return policies;
}

/** A table that has had a commit cannot be moved, or given another format. */
export async function checkTableStays(
  call: AdminCall,
  topic: TopicName,
  policy: LakehousePolicy,
): Promise<void> {
  const { tiering } = call.broker.tables;
  const table = (await tableRecords.get(call.metadata, topicIdOf(topic)))?.value;
  if (!table?.positions || fitsPolicy(table.place, policy, tiering)) return;
  const { format, location, catalog } = resolvedPlace(table.place, tiering.dataDirectory);
  throw new GemingaError(
    'NotAllowed',
    `${topic.full} has its ${format} table at ${location}, ${catalog ? `in the catalog ${catalog}` : 'in no catalog'}, and that cannot change`,
  );
}

async function checkValue(name: PolicyName, value: unknown): Promise<void> {
  const definition: PolicyDefinition<unknown> = POLICIES[name];
  const ajv = await (validator ??= import('ajv').then(
    ({ Ajv }) => new Ajv({ meta: false, validateSchema: false }),
  ));
  const [error] = ajv.validate(definition.schema, value) ? [] : (ajv.errors as DefinedError[]);
  const fault = error ? explain(error) : definition.faultIn?.(value);
  if (fault !== undefined) throw invalid(`invalid ${name} policy: ${fault}`);
}

function explain(error: DefinedError): string {
  const subject = error.instancePath === '' ? 'it' : quote(error.instancePath.slice(1).replaceAll('/', '.'));
  switch (error.keyword) {
    case 'required':
      return `${subject} lacks ${quote(error.params.missingProperty)}`;
    case 'additionalProperties':
      return `${subject} has no field ${quote(error.params.additionalProperty)}`;
    case 'type':
      return `${subject} must be ${/^[aeiou]/.test(error.params.type) ? 'an' : 'a'} ${error.params.type}`;
    case 'enum':
      return `${subject} must be one of ${error.params.allowedValues.join(', ')}`;
    case 'minimum':
      return `${subject} must be at least ${error.params.limit}`;
    case 'maximum':
      return `${subject} must be at most ${error.params.limit}`;
    default:
      return `${subject} ${error.message ?? 'does not fit the schema'}`;
  }
}

/** A bookie that is only away counts, since it can come back. */
async function checkQuorums(
  call: AdminCall,
  { ensemble, ackQuorum }: Policies['persistence'],
): Promise<void> {
  const { bookies } = await new BookieAdmin(call.broker.options).list();
  const active = bookies.filter(({ state }) => state === 'active').length;
  const lacking = (what: string): GemingaError =>
    new GemingaError('NotAllowed', `${what} needs as many bookies, and the cluster has ${active}`);
  if (ackQuorum > active) throw lacking(`an ack quorum of ${ackQuorum}`);
  // It would block every decommission, and have an autoscaler add bookies. That is not for a tenant to decide.
  if (ensemble <= active) return;
  try {
    call.cluster('administer');
  } catch {
    throw lacking(`an ensemble of ${ensemble}`);
  }
}

function invalid(message: string): GemingaError {
  return new GemingaError('InvalidArgument', message);
}
