import { file, type SettingTable, type SettingType, type SettingValues } from '@geminga/runtime/settings';
import { roleName } from './name-settings.ts';

function listOf(
  placeholder: string,
  expected: string,
  isItem: (item: string) => boolean,
): SettingType<readonly string[]> {
  return {
    placeholder,
    expected,
    hasParts: true,
    parse(text) {
      const items = text.split(',').map((item) => item.trim());
      return items.every(isItem) ? [...new Set(items)] : undefined;
    },
  };
}

export const RIGHTS_SETTINGS = {
  superuser: {
    type: listOf(
      'role',
      `one or more roles, each ${roleName.expected}`,
      (item) => roleName.parse(item) !== undefined,
    ),
    description: 'A role that may do everything; can be repeated',
  },
  'allowed-location': {
    type: listOf('url', 'one or more URLs or absolute paths', (item) => item !== ''),
    description:
      "A location or catalog that tenants may name for tables, with {tenant} for the tenant's name; can be repeated",
  },
  'audit-log-file': {
    type: file,
    description: 'Where admin changes and refusals are recorded, if not in the log',
  },
} as const satisfies SettingTable;

export type RightsSettings = SettingValues<typeof RIGHTS_SETTINGS>;
