import { loadSettings, type SettingTable, type SettingValues } from '@geminga/runtime/settings';
import type { Command } from 'commander';

/** Gives a command `--config` and a flag for each setting. The function returned loads their values. */
export function addSettingFlags<Table extends SettingTable>(
  command: Command,
  table: Table,
): () => Promise<SettingValues<Table>> {
  const flags: Record<string, string> = {};
  const addFlag = (name: string, placeholder: string, description: string): void => {
    command.option(`--${name} <${placeholder}>`, description, (text, earlier: string | undefined) => {
      return (flags[name] =
        earlier !== undefined && table[name]?.type.hasParts ? `${earlier},${text}` : text);
    });
  };
  // Commander is not told the defaults, or they would win over variables and the file.
  for (const [name, { type, default: fallback, description }] of Object.entries(table)) {
    addFlag(
      name,
      type.placeholder,
      fallback === undefined ? description : `${description} (default: ${fallback})`,
    );
  }
  addFlag('config', 'file', 'A YAML file of settings, with the names of these flags as its keys');
  command.addHelpText(
    'after',
    '\nEach flag is also a variable, such as GEMINGA_LOG_LEVEL. Flags win, then variables, then the file.',
  );
  return () => loadSettings(table, { flags, env: process.env });
}
