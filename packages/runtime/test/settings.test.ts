import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { directory, duration, host, loadSettings, oneOf, port, size, within } from '../src/settings/index.ts';

describe('types', () => {
  const types = {
    directory,
    duration,
    host,
    port,
    size,
    level: oneOf('level', ['info']),
    short: within(duration, '1s', '1m'),
  };

  test.each([
    ['size', '10G', 10e9],
    ['size', '10 gb', 10e9],
    ['size', '10Gi', 10 * 2 ** 30],
    ['size', '512MiB', 512 * 2 ** 20],
    ['size', '1.5k', 1500],
    ['size', '4096', 4096],
    ['size', '0', 0],
    ['duration', '30s', 30_000],
    ['duration', '250ms', 250],
    ['duration', '1m30s', 90_000],
    ['duration', '1.5 hours', 5_400_000],
    ['duration', '1d 2H', 93_600_000],
    ['duration', '1y2w', 379 * 86_400_000],
    ['short', '60s', 60_000],
    ['port', '0', 0],
    ['port', ' 65535 ', 65535],
    ['host', 'broker-0.example.test', 'broker-0.example.test'],
    ['host', '[::1]', '::1'],
    ['level', 'INFO', 'info'],
    ['directory', 'my data', resolve('my data')],
    ['directory', '~/data', join(homedir(), 'data')],
  ] as const)('%s reads %j', (type, text, value) => {
    expect(types[type].parse(text)).toBe(value);
  });

  test.each([
    ['size', ['', 'G', '-1G', '1,5G', '1.5', '10X', '10i', '1e9', '99999P']],
    ['duration', ['', '30', 's', '-5s', '1m30', '1,5s', '3 months']],
    ['short', ['999ms', '61s']],
    ['port', ['', '65536', '-1', '80.0', '0x50', 'tcp://localhost:80']],
    ['host', ['', 'localhost:80', 'pulsar://localhost', 'a b', '127.0.0.256', '6650']],
    ['directory', ['', ' ']],
  ] as const)('%s refuses what is not one', (type, texts) => {
    expect(texts.filter((text) => types[type].parse(text) !== undefined)).toEqual([]);
  });
});

describe('loading', () => {
  const name = { placeholder: 'name', expected: 'text', parse: (text) => text };
  const table = {
    'http-port': { type: port, default: '8080', description: '' },
    cluster: { type: name, description: '' },
    'data-dir': { type: directory, description: '' },
  };
  let config: string;
  beforeAll(async () => {
    config = join(await mkdtemp(join(tmpdir(), 'geminga-settings-')), 'geminga.yaml');
  });
  afterAll(() => rm(join(config, '..'), { recursive: true }));

  async function fromFile(contents: string | Buffer) {
    await writeFile(config, contents);
    return loadSettings(table, { flags: { config }, env: {} });
  }

  test('a flag wins, then a variable, then the file, then the default', async () => {
    await writeFile(config, 'http-port: 3');
    const portFrom = async (flags: Record<string, string>, env: Record<string, string>) =>
      (await loadSettings(table, { flags, env }))['http-port'];
    expect(await portFrom({ config, 'http-port': '0' }, { GEMINGA_HTTP_PORT: '2' })).toBe(0);
    expect(await portFrom({ config }, { GEMINGA_HTTP_PORT: '2' })).toBe(2);
    expect(await portFrom({ config }, { GEMINGA_HTTP_PORT: '' })).toBe(3);
    expect(await portFrom({}, { GEMINGA_CONFIG: config })).toBe(3);
    expect(await portFrom({}, {})).toBe(8080);
  });

  const plain = '# Café\nhttp-port: 81\ncluster: 007\ndata-dir: /données\n';
  test.each([
    ['plain', plain],
    ['with a byte-order mark', `\ufeff${plain}`],
    ['with CRLF', plain.replaceAll('\n', '\r\n')],
    ['with CR', plain.replaceAll('\n', '\r')],
    ['with no-break spaces', plain.replaceAll(': ', ':\u00a0')],
    ['in UTF-16LE', Buffer.from(`\ufeff${plain}`, 'utf16le')],
    ['in UTF-16BE', Buffer.from(`\ufeff${plain}`, 'utf16le').swap16()],
    ['as JSON', '{"http-port": 81, "cluster": "007", "data-dir": "/données"}'],
  ])('a file reads the same %s', async (_, contents) => {
    expect(await fromFile(contents)).toEqual({ 'http-port': 81, cluster: '007', 'data-dir': '/données' });
  });

  test.each(['', '# nothing yet\n', '---\n'])('the file %j sets nothing', async (contents) => {
    expect(await fromFile(contents)).toEqual({ 'http-port': 8080 });
  });

  test.each([
    ['cluster: a\r\ncolour: red', '2:1: unknown setting "colour"'],
    ['\ufeffhttpPort: 1', '1:1: unknown setting "httpPort"; did you mean http-port?'],
    ['constructor: 1', '1:1: unknown setting "constructor"'],
    ['\nhttp-port: eighty', '2:12: http-port must be a port from 0 to 65535, but is "eighty"'],
    ['data-dir:', '1:10: data-dir must be the path of a directory, but is empty'],
    ['data-dir: null', '1:11: data-dir must be the path of a directory, but is empty'],
    ['cluster: a\ncluster: b', '2:1: cluster is set twice'],
    ['cluster: [a, b]', '1:1: cluster must have a single value'],
    ['cluster=a', '1:1: expected lines of the form "key: value"'],
    ['cluster: a\n---\ncluster: b', '2:1: a second YAML document'],
    ['cluster: "a', '1:12: not valid YAML: Missing closing'],
    [Buffer.from('data-dir: /données', 'latin1'), '1:11: data-dir is not UTF-8 text'],
  ])('%j is refused with its position', async (contents, message) => {
    await expect(fromFile(contents)).rejects.toThrow(`${config}:${message}`);
  });

  const listIn = async (contents) => {
    await writeFile(config, contents);
    const label = { type: { ...name, hasParts: true as const }, description: '' };
    return (await loadSettings({ label }, { flags: { config }, env: {} })).label;
  };

  test.each(['label: tier=gold,zone=a', 'label: [tier=gold, zone=a]', 'label:\n  tier: gold\n  zone: a'])(
    'a list can be written as %j',
    async (contents) => expect(await listIn(contents)).toBe('tier=gold,zone=a'),
  );

  test('an item with a comma is not taken for two', async () => {
    await expect(listIn('label: ["CN=ada,O=shop"]')).rejects.toThrow('1:8: an item of label has a comma');
  });

  test('a bad flag, a bad variable and a missing file are named', async () => {
    await expect(loadSettings(table, { flags: { 'http-port': 'x' }, env: {} })).rejects.toThrow(
      /^--http-port must be/,
    );
    await expect(loadSettings(table, { flags: {}, env: { GEMINGA_HTTP_PORT: 'x' } })).rejects.toThrow(
      /^GEMINGA_HTTP_PORT must be/,
    );
    await expect(loadSettings(table, { flags: { config: `${config}.absent` }, env: {} })).rejects.toThrow(
      `cannot read the config file ${config}.absent`,
    );
  });
});
