import { POLICIES, type PolicyName } from '@geminga/protocol';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { commaList, unsupported } from './verb.ts';

/** The parts of a JSON Schema that say what flags a policy has. The broker checks the rest. */
interface Schema {
  readonly type?: string;
  readonly description?: string;
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, Schema>>;
}

/** By `policy.field`, what it is also called: in pulsar-admin, or by `geminga broker`. */
const ALIASES: Readonly<Record<string, string>> = {
  'persistence.ensemble': '-e, --bookkeeper-ensemble',
  'persistence.writeQuorum': '-w, --bookkeeper-write-quorum',
  'persistence.ackQuorum': '-a, --bookkeeper-ack-quorum',
  'isolation.brokerLabels': '-l, --label',
};

/** Gives the command a flag for each field of the policy, and returns what makes the value of them. */
export function addPolicyFlags(command: Command, name: PolicyName): () => unknown {
  const schema: Schema = POLICIES[name].schema;
  // A policy that is a single value has the one flag --value.
  const { properties = { value: schema }, required = schema.properties ? [] : ['value'] } = schema;
  const given: Record<string, unknown> = {};

  for (const [field, { type, description }] of Object.entries(properties)) {
    const [placeholder, parse] = parserOf(type);
    const own = `--${kebabCase(field)}`;
    const alias = ALIASES[`${name}.${field}`];
    const flag = (flags: string, help = description): Option =>
      new Option(`${flags} <${placeholder}>`, help).argParser(
        (text) => (given[field] = parse(text, given[field])),
      );
    command.addOption(flag(own));
    if (alias !== undefined) command.addOption(flag(alias, `The same as ${own}`));
  }
  if (name === 'persistence') addPulsarStorageFlags(command);

  return () => {
    const missing = required.filter((field) => !(field in given)).map((field) => `--${kebabCase(field)}`);
    if (missing.length > 0) throw new Error(`${command.name()} needs ${missing.join(' and ')}`);
    return schema.properties ? given : given.value;
  };
}

export function kebabCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

function parserOf(type: string | undefined): [string, (text: string, earlier: unknown) => unknown] {
  if (type === 'string') return ['text', (text) => text];
  if (type === 'object')
    return ['key=value', (text, earlier) => ({ ...(earlier as object), ...parsePairs(text) })];
  if (type === 'array') return ['list', (text, earlier) => commaList(text, earlier as string[] | undefined)];
  return [type ?? 'json', (text) => parseJson(text, type ?? 'JSON')];
}

function parsePairs(text: string): Record<string, string> {
  const pairs = commaList(text).map((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined || value === undefined) throw new InvalidArgumentError('It must be KEY=VALUE.');
    return [key, value] as const;
  });
  return Object.fromEntries(pairs);
}

function parseJson(text: string, type: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`It must be a valid ${type}.`);
  }
}

/** Older releases of pulsar-admin demand a rate, so scripts pass 0, which asks for nothing. */
function addPulsarStorageFlags(command: Command): void {
  const rate = new Option('-r, --ml-mark-delete-max-rate <rate>').hideHelp().argParser((text) => {
    if (Number(text) !== 0)
      throw new InvalidArgumentError('Geminga does not implement throttling of acknowledgements.');
    return 0;
  });
  command.addOption(rate).addOption(unsupported('-c, --ml-storage-class <name>', 'storage classes'));
}
