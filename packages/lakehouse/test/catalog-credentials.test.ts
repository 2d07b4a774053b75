import { writeFile } from 'node:fs/promises';
import { catalogCredentials } from '../src/catalog-credentials.ts';
import { temporaryStore } from './support/stores.ts';

const CATALOG = 'https://catalog.example.com/api';
const YAML = `# Ours\n${CATALOG}:\n  clientId: 007\n  clientSecret: sécret\n`;
const { directory: path } = temporaryStore('credentials');

async function read(contents, catalog = CATALOG) {
  await writeFile(path, contents);
  return catalogCredentials(path, catalog);
}

test.each([
  ['YAML', YAML],
  ['JSON', JSON.stringify({ [CATALOG]: { clientId: '007', clientSecret: 'sécret' } }, undefined, '\t')],
  ['a byte-order mark and CRLF', `\ufeff${YAML.replaceAll('\n', '\r\n')}`],
  ['bare CR', YAML.replaceAll('\n', '\r')],
  ['UTF-16', Buffer.from(`\ufeff${YAML}`, 'utf16le')],
  ['no-break spaces after its keys', YAML.replaceAll(': ', ':\u00a0')],
  ['a comment in Latin-1', Buffer.concat([Buffer.from('# für\n', 'latin1'), Buffer.from(YAML)])],
])('a file with %s is read as typed', async (_, contents) => {
  expect(await read(contents)).toEqual({ clientId: '007', clientSecret: 'sécret' });
});

test.each([`${CATALOG}/`, `${CATALOG}?warehouse=w`, 'https://Catalog.example.com:443/api'])(
  '%s is the same catalog',
  async (catalog) => expect(await read(YAML, catalog)).toBeDefined(),
);

test.each([
  'http://catalog.example.com/api',
  'https://catalog.example.com',
  'https://catalog.example.com:8443/api',
  'https://catalog.example.com.example.org/api',
  `${CATALOG}/other`,
])('%s is given nothing', async (catalog) => expect(await read(YAML, catalog)).toBeUndefined());

test('no file, and one without entries, give nothing', async () => {
  expect(await catalogCredentials(undefined, CATALOG)).toBeUndefined();
  expect(await read('# None yet\n')).toBeUndefined();
  await expect(catalogCredentials(`${path}.absent`, CATALOG)).rejects.toThrow(/cannot be read.*ENOENT/);
});

test.each([
  ['token: hush', 'under its http(s) URL'],
  ['catalog.example.com:\n  token: hush', 'under its http(s) URL'],
  ['hush', 'under its http(s) URL'],
  [`${CATALOG}:\n\ttoken: hush`, 'TAB_AS_INDENT at line 2'],
  [`${CATALOG}: {token: hush}\n${CATALOG}: {token: hush}`, 'DUPLICATE_KEY at line 2'],
  [`${CATALOG}:\n  token: *hush`, 'neither YAML nor JSON'],
  [`${CATALOG}: hush`, 'must be just a token'],
  [`${CATALOG}:\n  clientSecret: hush`, 'a clientId and a clientSecret'],
  [`${CATALOG}:\n  token: hush\n  tokn: hush`, 'must be just a token'],
  [`{"${CATALOG}": {"token": null}}`, 'each as text'],
  [Buffer.from(`${CATALOG}:\n  token: hushé`, 'latin1'), 'must be UTF-8'],
])('a bad file is refused by its fault, without its secrets (%#)', async (contents, fault) => {
  const { code, message }: any = await read(contents).catch((error) => error);
  expect([code, message]).toEqual(['InvalidArgument', expect.stringContaining(fault)]);
  expect(message).toContain(path);
  expect(message).not.toContain('hush');
});
