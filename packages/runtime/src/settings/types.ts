import { isIP } from 'node:net';
import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** How a setting's text becomes its value. */
export interface SettingType<T> {
  /** Stands for the value in help, as in `--ledger-size <size>`. */
  readonly placeholder: string;
  /** Ends the sentence "It must be ...". */
  readonly expected: string;
  /** Its flag can be repeated, and its YAML value be a list or a mapping. The parts are joined with commas. */
  readonly hasParts?: true;
  /** All its values, if they are few. A shell completes them. */
  readonly choices?: readonly string[];
  /** What its flag means with no value after it. */
  readonly bare?: string;
  /** Returns undefined for text that is not of this type. */
  parse(text: string): T | undefined;
}

export const directory: SettingType<string> = {
  placeholder: 'dir',
  expected: 'the path of a directory',
  // No shell expands the tilde in a file, or in --flag=~/path.
  parse: (text) => (text.trim() === '' ? undefined : resolve(text.replace(/^~(?=\/|$)/, () => homedir()))),
};

export const file: SettingType<string> = {
  ...directory,
  placeholder: 'file',
  expected: 'the path of a file',
};

export const port: SettingType<number> = {
  placeholder: 'port',
  expected: 'a port from 0 to 65535',
  parse: (text) => (/^\s*\d+\s*$/.test(text) && Number(text) <= 65535 ? Number(text) : undefined),
};

export const host: SettingType<string> = {
  placeholder: 'host',
  expected: 'a host name or an IP address, without a port',
  parse(text) {
    const bare = text.trim().replace(/^\[(.*)\]$/, '$1');
    const isName = /^[\w-]+(\.[\w-]+)*\.?$/.test(bare) && /[a-z]/i.test(bare);
    return isName || isIP(bare) ? bare : undefined;
  },
};

/** Templates write a switch as `true` or `false`. */
export const onOrOff: SettingType<boolean> = {
  placeholder: 'on|off',
  expected: 'on or off',
  choices: ['on', 'off'],
  bare: 'on',
  parse: (text) =>
    /^\s*(on|true)\s*$/i.test(text) ? true : /^\s*(off|false)\s*$/i.test(text) ? false : undefined,
};

export function oneOf<const T extends string>(placeholder: string, choices: readonly T[]): SettingType<T> {
  return {
    placeholder,
    expected: `one of ${choices.join(', ')}`,
    choices,
    parse: (text) => choices.find((choice) => choice === text.trim().toLowerCase()),
  };
}

const SIZE_PREFIXES = ['', 'k', 'm', 'g', 't', 'p'];

/** Bytes. As in Kubernetes, 1G is 1000³ and 1Gi is 1024³. */
export const size: SettingType<number> = {
  placeholder: 'size',
  expected: 'a size such as 512Mi or 10G',
  parse(text) {
    const match = /^(\d+(?:\.\d+)?)\s*(?:([kmgtp])(i?))?b?$/.exec(text.trim().toLowerCase());
    if (!match) return undefined;
    const [, number = '', prefix = '', binary] = match;
    if (prefix === '' && number.includes('.')) return undefined;
    const bytes = Math.round(Number(number) * (binary ? 1024 : 1000) ** SIZE_PREFIXES.indexOf(prefix));
    return Number.isSafeInteger(bytes) ? bytes : undefined;
  },
};

const DURATION_UNITS: readonly (readonly [spelling: RegExp, ms: number])[] = [
  [/^(ms|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|weeks?)$/, 7 * 86_400_000],
  [/^(y|years?)$/, 365 * 86_400_000],
];

/** Milliseconds. A bare number is refused, since its unit would be a guess. */
export const duration: SettingType<number> = {
  placeholder: 'duration',
  expected: 'a duration such as 30s or 1m30s',
  parse(text) {
    const parts = [
      ...text
        .trim()
        .toLowerCase()
        .matchAll(/(\d+(?:\.\d+)?)\s*([a-z]+)\s*|./gs),
    ];
    let totalMs = 0;
    for (const [, number, unit = ''] of parts) {
      const unitMs = DURATION_UNITS.find(([spelling]) => spelling.test(unit))?.[1];
      if (unitMs === undefined) return undefined;
      totalMs += Number(number) * unitMs;
    }
    return parts.length > 0 && totalMs <= Number.MAX_SAFE_INTEGER ? Math.round(totalMs) : undefined;
  },
};

/** Narrows a numeric type. The bounds are spelled as a user would type them. */
export function within(type: SettingType<number>, min: string, max?: string): SettingType<number> {
  const lowest = type.parse(min) ?? NaN;
  const highest = max === undefined ? Infinity : (type.parse(max) ?? NaN);
  return {
    placeholder: type.placeholder,
    expected: `${type.expected}, ${max === undefined ? `at least ${min}` : `from ${min} to ${max}`}`,
    parse(text) {
      const value = type.parse(text);
      return value !== undefined && value >= lowest && value <= highest ? value : undefined;
    },
  };
}
