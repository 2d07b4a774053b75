import { type PolicyName, shellWord, type TopicName } from '@geminga/protocol';
import { namespaceIdOf } from '../cluster/records.ts';
import type { Setting } from './setting.ts';

/* The command lines of remedies. Every name passes through `shellWord`. */

type Flags = Readonly<Record<string, string | number | boolean>>;

/** These do the same to each partition when they are given the whole topic. */
const WIDE_VERBS = [
  'consume',
  ...[
    'clear-backlog',
    'compact',
    'create-subscription',
    'offload',
    'offload-status',
    'set-replicated-subscription-status',
    'trim-topic',
    'truncate',
    'unload',
    'unsubscribe',
  ].map((verb) => `admin topics ${verb}`),
];

/** A flag that is `true` takes no value. What begins with a dash is kept from being taken for a flag. */
export function command(verb: string, target?: string, flags: Flags = {}): string {
  const flagWords = Object.entries(flags).flatMap(([name, value]) => {
    if (typeof value === 'boolean') return value ? [`--${name}`] : [];
    const text = String(value);
    return text.startsWith('-') ? [`--${name}=${shellWord(text)}`] : [`--${name}`, shellWord(text)];
  });
  const targetWords = target === undefined ? [] : [shellWord(target)];
  const rest = target?.startsWith('-')
    ? [...flagWords, '--', ...targetWords]
    : [...targetWords, ...flagWords];
  return ['geminga', verb, ...rest].join(' ');
}

export function onTopic(verb: string, topic: TopicName, flags?: Flags): string {
  return command(`admin topics ${verb}`, topic.full, flags);
}

/** The same command for all partitions. Undefined if it is not one for this partition, or has no such form. */
export function widened(line: string, piece: TopicName, whole: TopicName): string | undefined {
  for (const verb of WIDE_VERBS) {
    const start = command(verb, piece.full);
    if (`${line} `.startsWith(`${start} `)) return command(verb, whole.full) + line.slice(start.length);
  }
  return undefined;
}

/** Sets the policy where it is set now, since a wider level would be overridden. One that is set nowhere goes on the topic. */
export function setPolicy({ levels, whole }: Setting, name: PolicyName, flags: Flags): string {
  const verb = `set-${kebabCase(name)}`;
  if (levels[name] === 'cluster') return command(`admin clusters ${verb}`, undefined, flags);
  if (levels[name] === 'namespace') return command(`admin namespaces ${verb}`, namespaceIdOf(whole), flags);
  return onTopic(verb, whole, flags);
}

/** For what discards, or keeps fewer copies. It is worked out for this topic, and must not cost the others anything. */
export function setOwnPolicy(setting: Setting, name: PolicyName, flags: Flags): string {
  return setPolicy({ ...setting, levels: {} }, name, flags);
}

export function setQuota(scope: string, flags: Flags): string {
  return command(`admin ${scope.includes('/') ? 'namespaces' : 'tenants'} set-quota`, scope, flags);
}

/** As in `set on namespace acme/orders`. */
export function whereSet({ levels, whole }: Setting, name: PolicyName): string {
  const level = levels[name];
  if (level === undefined) return 'the default';
  return `set on ${level === 'namespace' ? `namespace ${namespaceIdOf(whole)}` : `the ${level}`}`;
}

/** Whom `setPolicy` reaches, to end a sentence with. */
export function reachOf({ levels }: Setting, name: PolicyName): string {
  const level = levels[name] ?? 'topic';
  return level === 'topic' ? '' : `, for every topic that inherits it from the ${level}`;
}

/** Each field of a policy or a quota is a flag. */
export function flagsOf(fields: Readonly<Record<string, string | number>>): Flags {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [kebabCase(name), value]));
}

/** Twice as much, as far as a policy can say it. */
export function doubled(limit: number): number {
  return Math.min(2 * limit, Number.MAX_SAFE_INTEGER);
}

function kebabCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
