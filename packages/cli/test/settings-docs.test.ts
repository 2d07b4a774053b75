import { readFileSync } from 'node:fs';
import { BOOKIE_DEFAULTS } from '@geminga/bookie';
import { loadSettings, type SettingTable } from '@geminga/runtime/settings';
import { BOOKIE_SETTINGS } from '../src/bookie-settings.ts';
import { BROKER_SETTINGS } from '../src/broker-settings.ts';
import { OFFLOADER_SETTINGS } from '../src/offloader-settings.ts';
import { OPERATOR_SETTINGS } from '../src/operator-settings.ts';
import { STANDALONE_SETTINGS } from '../src/standalone-settings.ts';

function rowsOf(pages) {
  const text = pages.map((page) =>
    readFileSync(new URL(`../../../docs/${page}.md`, import.meta.url), 'utf8'),
  );
  const lines = text.join('\n').split('\n');
  return lines.map((line) => line.split('|').map((cell) => cell.trim().replaceAll('`', '')));
}

test("the storage defaults are the bookie's own", async () => {
  expect(await loadSettings(STANDALONE_SETTINGS, { flags: {}, env: {} })).toMatchObject({
    'journal-size': BOOKIE_DEFAULTS.journalBytesMax,
    'disk-reserve': BOOKIE_DEFAULTS.reserveBytes,
    'scrub-rate': BOOKIE_DEFAULTS.scrubBytesPerSecond,
    'scrub-interval': BOOKIE_DEFAULTS.scrubIntervalMs,
  });
});

test.each([
  ['standalone', STANDALONE_SETTINGS, ['configuration', 'authentication']],
  ['broker', BROKER_SETTINGS, ['configuration', 'authentication', 'metadata', 'balancing']],
  ['bookie', BOOKIE_SETTINGS, ['bookies', 'metadata']],
  ['offloader', OFFLOADER_SETTINGS, ['configuration', 'metadata']],
  ['operator', OPERATOR_SETTINGS, ['operator', 'configuration']],
])('the docs list every setting of %s with its default', (_, table: SettingTable, pages) => {
  const rows = rowsOf([...pages, 'tls']);
  const missing = Object.entries(table).filter(
    ([name, { default: value }]) =>
      !rows.some(
        ([, flags = '', documented]) =>
          flags.split(', ').some((flag) => flag.replace(/^--/, '') === name) &&
          // Port 0 is described in words.
          (value === undefined || value === '0' || documented === value),
      ),
  );
  expect(missing.map(([name]) => name)).toEqual([]);
});

test('docs/configuration.md lists no setting that does not exist', () => {
  const documented = rowsOf(['configuration'])
    .map(([, name = '']) => name)
    .filter((name) => /^[a-z][a-z-]*$/.test(name));
  expect(documented).toContain('bind');
  expect(documented.filter((name) => !(name in STANDALONE_SETTINGS || name in BROKER_SETTINGS))).toEqual([]);
});
