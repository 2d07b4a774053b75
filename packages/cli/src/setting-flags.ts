import { loadSettings, type SettingTable, type SettingValues } from '@geminga/runtime/settings';
import { type Command, Option } from 'commander';
import { withChoices } from './flag-choices.ts';

/** Gives a command `--config` and a flag for each setting. The function returned loads their values. */
export function addSettingFlags<Table extends SettingTable>(
  command: Command,
  table: Table,
): () => Promise<SettingValues<Table>> {
  const flags: Record<string, string> = {};
  const addFlag = (name: string, placeholder: string, description: string): void => {
    const { bare, hasParts, choices } = table[name]?.type ?? {};
    const value = bare === undefined ? `<${placeholder}>` : `[${placeholder}]`;
    const option = new Option(`--${name} ${value}`, description).argParser(
      withChoices(
        choices,
        (text: string, earlier: string | undefined) =>
          (flags[name] = earlier !== undefined && hasParts ? `${earlier},${text}` : text),
      ),
    );
    command.addOption(bare === undefined ? option : option.preset(bare));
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
