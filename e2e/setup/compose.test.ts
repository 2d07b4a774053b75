import { readFileSync } from 'node:fs';
import { loadSettings, type SettingTable, variableOf } from '@geminga/runtime/settings';
import { parse } from 'yaml';
import { BOOKIE_SETTINGS } from '../../packages/cli/src/bookie-settings.ts';
import { BROKER_SETTINGS } from '../../packages/cli/src/broker-settings.ts';
import { ROOT } from '../support/index.ts';

const TABLES: Record<string, SettingTable> = { broker: BROKER_SETTINGS, bookie: BOOKIE_SETTINGS };

const { version } = JSON.parse(readFileSync(`${ROOT}package.json`, 'utf8'));
const compose = parse(readFileSync(`${ROOT}deploy/compose.yaml`, 'utf8'), { merge: true });
const services = Object.entries<any>(compose.services);

test.each(services.filter(([name]) => name !== 'etcd'))(
  '%s runs this version, with settings that exist',
  async (name, { image, command: [role, ...words], environment, healthcheck, ports = [] }) => {
    expect(image).toBe(`localhost/geminga-${role}:${version}`);
    const table = TABLES[role]!;
    const flags = Object.fromEntries(words.map((word: string) => word.replace(/^--/, '').split('=')));
    for (const flag of Object.keys(flags)) expect(Object.keys(table)).toContain(flag);
    for (const each of Object.keys(environment)) expect(Object.keys(table).map(variableOf)).toContain(each);

    const settings: any = await loadSettings(table, { flags, env: environment });
    expect(settings.advertise).toBe(name);
    expect(healthcheck.test.at(-1)).toContain(`:${settings['http-port']}/readyz`);
    expect(ports.map((each: string) => Number(each.split(':').at(-1)))).toEqual(
      role === 'broker' ? [settings['pulsar-relay-port'], settings['grpc-port'], settings['http-port']] : [],
    );
  },
);

test.each(services)('%s is read-only, has volumes that exist, and publishes on loopback', (_, service) => {
  expect(service.read_only).toBe(true);
  for (const mount of service.volumes ?? []) expect(compose.volumes).toHaveProperty([mount.split(':')[0]]);
  for (const port of service.ports ?? []) expect(port).toMatch(/^127\.0\.0\.1:/);
});
