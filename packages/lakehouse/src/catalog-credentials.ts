import { readFile } from 'node:fs/promises';
import { GemingaError } from '@geminga/protocol';
import { parse } from 'yaml';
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

/** A policy can name any catalog, so credentials go only to the one that the file has them for. */
export async function catalogCredentials(
  path: string | undefined,
  catalog: string,
): Promise<z.infer<typeof CREDENTIALS> | undefined> {
  if (path === undefined) return undefined;
  const invalid = (fault: string): GemingaError =>
    new GemingaError('InvalidArgument', `the catalog credentials in ${path} ${fault}`);
  const contents = await readFile(path, 'utf8').catch((error: unknown) => {
    throw invalid(`cannot be read: ${GemingaError.from(error).message}`);
  });
  const byCatalog = parseMap(contents);
  if (!byCatalog) throw invalid('must be YAML or JSON, with an entry for the URL of each catalog');
  const found = Object.entries(byCatalog).find(([url]) => addressOf(url) === addressOf(catalog));
  if (!found) return undefined;
  const { data } = CREDENTIALS.safeParse(found[1]);
  if (data) return data;
  throw invalid(`for ${found[0]} must be a token, or a clientId and a clientSecret, each as text`);
}

/** A parser's message would quote the secrets. */
function parseMap(contents: string): object | undefined {
  try {
    const parsed: unknown = parse(contents, { logLevel: 'error', schema: 'failsafe' }) ?? {};
    return z.record(z.string(), z.unknown()).parse(parsed);
  } catch {
    return undefined;
  }
}

function addressOf(url: string): string {
  return url.trim().replace(/\/*(\?.*)?$/, '');
}
