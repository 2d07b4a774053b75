import { readFile } from 'node:fs/promises';
import { GemingaError } from '@geminga/protocol';
import { decodeYaml } from '@geminga/runtime/settings';
import { parse, YAMLError } from 'yaml';
import { z } from 'zod';

const text = z.string().min(1);
const CREDENTIALS = z.union([
  z.strictObject({ token: text }),
  z.strictObject({
    clientId: text,
    clientSecret: text,
    scope: text.exactOptional(),
    tokenUrl: text.exactOptional(),
  }),
]);
const BY_CATALOG = z.record(z.url({ protocol: /^https?$/ }), z.unknown());

/** A policy can name any catalog, so credentials go only to the one that the file has them for. */
export async function catalogCredentials(
  path: string | undefined,
  catalog: string,
): Promise<z.infer<typeof CREDENTIALS> | undefined> {
  if (path === undefined) return undefined;
  const invalid = (fault: string): GemingaError =>
    new GemingaError('InvalidArgument', `the catalog credentials in ${path} ${fault}`);
  const bytes = await readFile(path).catch((error: unknown) => {
    throw invalid(`cannot be read: ${GemingaError.from(error).message}`);
  });
  const byCatalog = BY_CATALOG.safeParse(parseYaml(bytes, invalid) ?? {}).data;
  if (!byCatalog) throw invalid('must have an entry for each catalog, under its http(s) URL');
  const found = Object.entries(byCatalog).find(([url]) => addressOf(url) === addressOf(catalog));
  if (!found) return undefined;
  const { data } = CREDENTIALS.safeParse(found[1]);
  if (data) return data;
  const fields = 'just a token, or a clientId and a clientSecret with perhaps a scope and a tokenUrl';
  throw invalid(`for ${found[0]} must be ${fields}, each as text that is not empty`);
}

/** Values stay text, so that `007` arrives as typed. */
function parseYaml(bytes: Buffer, invalid: (fault: string) => GemingaError): unknown {
  const contents = decodeYaml(bytes);
  if (/^[^#\n]*\ufffd/m.test(contents)) throw invalid('must be UTF-8 or UTF-16 text');
  try {
    return parse(contents, { logLevel: 'error', schema: 'failsafe', customTags: ['null'] });
  } catch (error) {
    // The parser's message would quote the secrets.
    const where =
      error instanceof YAMLError ? ` (${error.code} at line ${error.linePos?.[0].line ?? 1})` : '';
    throw invalid(`are neither YAML nor JSON${where}`);
  }
}

function addressOf(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/+$/, '');
}
