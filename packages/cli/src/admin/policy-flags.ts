import { POLICIES, type PolicyName } from '@geminga/protocol';
import { oneOf } from '@geminga/runtime/settings';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseAs } from '../client-flags.ts';
import { withChoices } from '../flag-choices.ts';
import { type Spelling, SPELLINGS } from './policy-spellings.ts';
import { type FieldSchema, typeOf } from './policy-values.ts';
import { unsupported } from './verb.ts';

/** What the flags have said, by field. */
type Given = Record<string, unknown>;

export interface Setting {
  readonly name: PolicyName;
  readonly value: unknown;
}

/** Gives the command a flag for each field of the policy, and returns what makes the value of them. */
export function addPolicyFlags(command: Command, name: PolicyName): () => Setting {
  const given: Given = {};
  for (const [field, schema] of fieldsOf(name)) {
    if (schema.type === 'boolean' && mayOmit(name, field)) {
      command.option(`--${kebabCase(field)}`, schema.description ?? '', () => (given[field] = true));
      continue;
    }
    addFieldFlags(command, field, schema, SPELLINGS[name] ?? {}, given);
    if (schema.type === 'boolean') addSwitches(command, field, SPELLINGS[name] ?? {}, given);
  }
  const valueOf = (policy = name): Setting => ({ name: policy, value: assemble(command, policy, given) });

  if (name === 'persistence') addStorageFlags(command);
  if (name === 'dispatchRate' || name === 'subscriptionDispatchRate') {
    command.addOption(unsupported('--relative-to-publish-rate', 'a rate relative to that of publishing'));
    command.addOption(unsupported('-s, --subscription <name>', 'a rate for one subscription'));
  }
  if (name === 'backlogQuota') return withAgeQuota(command, given, valueOf);
  if (name === 'autoTopicCreation') return withTopicType(command, given, valueOf);
  // pulsar-admin has only --enable.
  if (name === 'autoSubscriptionCreation') return () => ({ name, value: given.value ?? false });
  return valueOf;
}

/** pulsar-admin has the same verbs for both quotas. Returns what says which is meant. */
export function addQuotaType(command: Command): () => PolicyName {
  const type = oneOf('type', ['destination_storage', 'message_age']);
  command.option('-t, --type <type>', 'destination_storage (the default) or message_age', parseAs(type));
  return () => (command.getOptionValue('type') === 'message_age' ? 'backlogAgeQuota' : 'backlogQuota');
}

export function kebabCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** A policy that is a single value has the one field `value`. */
function fieldsOf(name: PolicyName): [string, FieldSchema][] {
  const schema: FieldSchema = POLICIES[name].schema;
  return Object.entries(
    schema.properties ?? { value: { description: POLICIES[name].description, ...schema } },
  );
}

/** Whether the policy itself can do without the field. */
function mayOmit(name: PolicyName, field: string): boolean {
  const schema: FieldSchema = POLICIES[name].schema;
  return schema.required?.includes(field) === false;
}

function addFieldFlags(
  command: Command,
  field: string,
  schema: FieldSchema,
  spelling: Spelling,
  given: Given,
): void {
  const own = spelling.renamed?.[field] ?? `--${kebabCase(field)}`;
  for (const flags of [own, ...(spelling.flags?.[field] ?? [])]) {
    const isInMinutes = spelling.inMinutes?.includes(flags);
    const type = typeOf(field, schema, isInMinutes);
    const meaning = [schema.description, schema.enum?.join(', ')].filter(Boolean).join(': ');
    const help =
      flags === own ? meaning : `The same as ${own}${isInMinutes ? ', but a bare number is minutes' : ''}`;
    const parse = (text: string): unknown => {
      const value = parseAs(type)(text);
      if (Array.isArray(value)) return (given[field] = [given[field] ?? [], value].flat());
      return (given[field] = type.hasParts ? { ...(given[field] as object), ...(value as object) } : value);
    };
    command.option(`${flags} <${type.placeholder}>`, help, withChoices(type.choices, parse));
  }
}

function addSwitches(command: Command, field: string, { switches = ['', ''] }: Spelling, given: Given): void {
  const add = (option: Option, value: boolean): void => {
    command.addOption(option).on(`option:${option.name()}`, () => {
      if (given[field] === !value) throw new Error(`${command.name()} takes --enable or --disable, not both`);
      given[field] = value;
    });
  };
  const [on, off] = switches;
  add(new Option('-e, --enable', `The same as --${field} true`), true);
  add(new Option('-d, --disable', `The same as --${field} false`), false);
  if (on) add(new Option(on).hideHelp(), true);
  if (off) add(new Option(off).hideHelp(), false);
}

function assemble(command: Command, name: PolicyName, given: Given): unknown {
  const { optional = [], flags = {} } = SPELLINGS[name] ?? {};
  const fields = fieldsOf(name).filter(([field]) => field in given || !mayOmit(name, field));
  const flagOf = ([field, { type }]: [string, FieldSchema]): string => {
    if (type === 'boolean') return '--enable or --disable';
    const own = `--${kebabCase(field)}`;
    return command.options.some(({ long }) => long === own) ? own : (flags[field]?.[0] ?? own);
  };
  const missing = fields.filter(([field]) => !(field in given) && !optional.includes(field));
  if (missing.length > 0) throw new Error(`${command.name()} needs ${missing.map(flagOf).join(' and ')}`);
  if (Object.keys(given).length === 0)
    throw new Error(`${command.name()} needs ${fields.map(flagOf).join(' or ')}`);
  if ('value' in given) return given.value;
  const defaults = POLICIES[name].default as Given;
  return Object.fromEntries(fields.map(([field]) => [field, given[field] ?? defaults[field]]));
}

function withAgeQuota(command: Command, given: Given, valueOf: (name: PolicyName) => Setting): () => Setting {
  const quotaOf = addQuotaType(command);
  const parse = parseAs(typeOf('limitSeconds', {}));
  command.option(
    '--limitTime <duration>',
    'The limit of a message_age quota (-lt)',
    (text) => (given.limitSeconds = parse(text)),
  );
  return () => {
    const setting = valueOf(quotaOf());
    if ('limitBytes' in given && 'limitSeconds' in given) {
      throw new Error('a quota is of a size or, with --type message_age, of an age: set each by itself');
    }
    return setting;
  };
}

function withTopicType(command: Command, given: Given, valueOf: () => Setting): () => Setting {
  const type = oneOf('type', ['partitioned', 'non-partitioned']);
  command.option(
    '-t, --type <type>',
    'partitioned or non-partitioned, as --partitions implies',
    parseAs(type),
  );
  return () => {
    const stated: unknown = command.getOptionValue('type');
    if (stated !== undefined && (stated === 'partitioned') !== Boolean(given.partitions)) {
      throw new Error('--num-partitions goes with --type partitioned, and only with that');
    }
    return valueOf();
  };
}

/** Older releases of pulsar-admin demand a rate, so scripts pass 0, which asks for nothing. */
function addStorageFlags(command: Command): void {
  const rate = new Option('-r, --ml-mark-delete-max-rate <rate>').hideHelp().argParser((text) => {
    if (Number(text) !== 0)
      throw new InvalidArgumentError('Geminga does not implement throttling of acknowledgements.');
    return 0;
  });
  command.addOption(rate).addOption(unsupported('-c, --ml-storage-class <name>', 'storage classes'));
}
