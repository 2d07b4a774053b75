import { readFileSync } from 'node:fs';
import { BOOKIE_DEFAULTS } from '@geminga/bookie';
import { loadSettings, variableOf, type SettingTable } from '@geminga/runtime/settings';
import { STANDALONE_SETTINGS } from '../src/standalone-settings.ts';

test("the storage defaults are the bookie's own", async () => {
  expect(await loadSettings(STANDALONE_SETTINGS, { flags: {}, env: {} })).toMatchObject({
    'journal-size': BOOKIE_DEFAULTS.journalBytesMax,
    'disk-reserve': BOOKIE_DEFAULTS.reserveBytes,
  });
});

test('docs/configuration.md lists every setting with its variable and default, and no other', () => {
  const page = readFileSync(new URL('../../../docs/configuration.md', import.meta.url), 'utf8');
  const documented = page
    .split('\n')
    .filter((line) => /^\|.*`GEMINGA_/.test(line))
    .map((line) =>
      line
        .split('|')
        .slice(1, 4)
        .map((cell) => cell.trim().replaceAll('`', '')),
    );
  const declared = Object.entries(STANDALONE_SETTINGS as SettingTable).map(([name, setting]) => [
    name,
    variableOf(name),
    setting.default ?? '',
  ]);
  expect(documented).toEqual(declared);
});
