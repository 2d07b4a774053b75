import { duration, type SettingType, size } from '@geminga/runtime/settings';
import { commaList } from './verb.ts';

/** The parts of a JSON Schema that say how a field is typed. The broker checks the rest. */
export interface FieldSchema {
  readonly type?: string;
  readonly description?: string;
  readonly required?: readonly string[];
  readonly enum?: readonly string[];
  readonly properties?: Readonly<Record<string, FieldSchema>>;
}

const WHOLE_NUMBER = /^\s*(-1|\d{1,15})\s*$/;

const integer: SettingType<number> = {
  placeholder: 'number',
  expected: 'a whole number',
  parse: (text) => (WHOLE_NUMBER.test(text) ? Number(text) : undefined),
};

/** pulsar-admin's 10G is 10Gi. To take it as less would delete what a script means to keep. */
const bytes: SettingType<number> = {
  placeholder: 'size',
  expected: `${size.expected}, or -1`,
  parse: (text) => integer.parse(text) ?? size.parse(text.replace(/([kmgtp])(b?\s*)$/i, '$1i$2')),
};

function seconds(bareUnitSeconds: number): SettingType<number> {
  return {
    placeholder: 'duration',
    expected: 'a duration in whole seconds, such as 90s, 12h or 7d, or -1',
    parse(text) {
      const bare = integer.parse(text);
      if (bare !== undefined) return bare < 0 ? bare : bare * bareUnitSeconds;
      const ms = duration.parse(text);
      return ms !== undefined && ms % 1000 === 0 ? ms / 1000 : undefined;
    },
  };
}

const boolean: SettingType<boolean> = {
  placeholder: 'boolean',
  expected: 'true or false',
  choices: ['true', 'false'],
  parse: (text) => (/^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : undefined),
};

const url: SettingType<string> = {
  placeholder: 'url',
  expected: 'a URL',
  parse: (text) => text.trim() || undefined,
};

const pairs: SettingType<Record<string, string>> = {
  placeholder: 'key=value',
  expected: 'KEY=VALUE',
  hasParts: true,
  parse(text) {
    const parts = commaList(text).map((pair) => /^([^=]+)=(.*)$/s.exec(pair)?.slice(1));
    return parts.includes(undefined) ? undefined : Object.fromEntries(parts as [string, string][]);
  },
};

const list: SettingType<string[]> = {
  placeholder: 'names',
  expected: 'names with commas between them',
  parse: (text) => commaList(text),
};

function choice(values: readonly string[]): SettingType<string> {
  // pulsar-admin's modes of deletion have a prefix.
  const plain = (text: string): string =>
    text
      .toLowerCase()
      .replaceAll('-', '_')
      .replace(/^delete_when_/, '');
  return {
    placeholder: 'choice',
    expected: `one of ${values.join(', ')}`,
    choices: values,
    parse: (text) => values.find((value) => plain(value) === plain(text)),
  };
}

/** A field's name says its unit. */
export function typeOf(field: string, schema: FieldSchema, isInMinutes = false): SettingType<unknown> {
  if (schema.enum) return choice(schema.enum);
  if (schema.type === 'boolean') return boolean;
  if (schema.type === 'object') return pairs;
  if (schema.type === 'array') return list;
  if (schema.type === 'string') return url;
  if (field.endsWith('Ms')) return duration;
  if (/seconds$/i.test(field)) return seconds(isInMinutes ? 60 : 1);
  return /bytes/i.test(field) ? bytes : integer;
}
