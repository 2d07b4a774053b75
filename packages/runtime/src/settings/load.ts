import type { SettingType } from './types.ts';

export interface Setting<T = unknown> {
  readonly type: SettingType<T>;
  /** Spelled as a user would type it. */
  readonly default?: string;
  readonly description: string;
}

/** Settings by name. The name is also the flag and the YAML key. */
export type SettingTable = Readonly<Record<string, Setting>>;

export type SettingValues<Table extends SettingTable> = {
  readonly [Name in keyof Table]: Table[Name] extends { default: string }
    ? NonNullable<ReturnType<Table[Name]['type']['parse']>>
    : ReturnType<Table[Name]['type']['parse']>;
};

type Texts = Readonly<Record<string, string | undefined>>;

export interface SettingSources {
  /** By the setting's name. `config` names the file. */
  readonly flags: Texts;
  readonly env: Texts;
}

export function variableOf(name: string): string {
  return `GEMINGA_${name.toUpperCase().replaceAll('-', '_')}`;
}

/** Takes each setting from its flag, its variable, the config file or its default: the first that is there. */
export async function loadSettings<Table extends SettingTable>(
  table: Table,
  { flags, env }: SettingSources,
): Promise<SettingValues<Table>> {
  // Templates leave a variable empty to mean that it is not set.
  const variable = (name: string): string | undefined => env[variableOf(name)] || undefined;
  const path = flags.config ?? variable('config');
  const inFile = path === undefined ? new Map<string, unknown>() : await loadFile(table, path);

  const valueOf = (name: string, setting: Setting): unknown => {
    const [flagText, variableText] = [flags[name], variable(name)];
    if (flagText !== undefined) return parse(setting, flagText, `--${name}`);
    if (variableText !== undefined) return parse(setting, variableText, variableOf(name));
    if (inFile.has(name)) return inFile.get(name);
    return setting.default === undefined ? undefined : parse(setting, setting.default, `the default ${name}`);
  };
  const values = Object.entries(table).map(([name, setting]) => [name, valueOf(name, setting)]);
  return Object.fromEntries(values) as SettingValues<Table>;
}

async function loadFile(table: SettingTable, path: string): Promise<Map<string, unknown>> {
  const { readConfigFile } = await import('./config-file.ts');
  const values = new Map<string, unknown>();
  const settingOf = (key: string): Setting | undefined =>
    Object.hasOwn(table, key) ? table[key] : undefined;
  // An unknown key is refused below, whatever its value.
  const entries = await readConfigFile(path, (key) => settingOf(key)?.type.hasParts ?? !settingOf(key));
  for (const { key, text, keyPosition, valuePosition } of entries) {
    const setting = settingOf(key);
    if (!setting)
      throw new Error(`${keyPosition}: unknown setting ${JSON.stringify(key)}${hint(table, key)}`);
    values.set(key, parse(setting, text, `${valuePosition}: ${key}`));
  }
  return values;
}

function hint(table: SettingTable, key: string): string {
  const letters = (text: string): string => text.toLowerCase().replace(/^geminga|[^a-z]/g, '');
  const meant = Object.keys(table).find((name) => letters(name) === letters(key));
  return meant === undefined ? '' : `; did you mean ${meant}?`;
}

function parse({ type }: Setting, text: string, origin: string): unknown {
  const value = type.parse(text);
  if (value !== undefined) return value;
  throw new Error(
    `${origin} must be ${type.expected}, but is ${text === '' ? 'empty' : JSON.stringify(text)}`,
  );
}
