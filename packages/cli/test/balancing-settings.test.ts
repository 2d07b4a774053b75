import { BALANCING_DEFAULTS } from '@geminga/broker';
import { loadSettings } from '@geminga/runtime/settings';
import { BALANCING_SETTINGS, balancingOptions } from '../src/balancing-settings.ts';

const optionsOf = async (flags) =>
  balancingOptions(await loadSettings(BALANCING_SETTINGS, { flags, env: {} }));

test("the defaults are the broker's", async () => {
  expect(BALANCING_DEFAULTS).toMatchObject(await optionsOf({}));
});

test('settings become options, and a bad one is named', async () => {
  const flags = { 'auto-split': 'off', 'balance-margin': '35%', 'split-topics': '50' };
  expect(await optionsOf(flags)).toMatchObject({ autoSplit: false, margin: 0.35, splitTopics: 50 });
  await expect(optionsOf({ 'balance-margin': '0.2' })).rejects.toThrow(
    '--balance-margin must be a percentage',
  );
  await expect(optionsOf({ 'split-bundles-max': '4097' })).rejects.toThrow('from 1 to 4096');
});
