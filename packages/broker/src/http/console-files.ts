import { readdir, readFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { extname, join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { quote } from '@geminga/protocol';
import { Refusal } from './refusal.ts';
import { Reply } from './route.ts';

/** They hold no data, and a browser needs them before it can sign in. */
export const CONSOLE_PATHS = /^\/($|assets\/)/;

const TYPES: Readonly<Partial<Record<string, string>>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.txt': 'text/plain; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};

const GUARDS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "img-src 'self' data:",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
};

/** An asset is named for its contents. The page names the assets, so it is asked for afresh. */
const CACHING = { page: 'no-store', asset: 'public, max-age=31536000, immutable' };

interface ConsoleFile {
  readonly plain: Reply;
  readonly gzipped: Reply;
}

/** The console's page and its assets, each read on first use. A request's path is only looked up in their listing. */
export class ConsoleFiles {
  private readonly listing = kept(() => this.list());

  constructor(private readonly directory: string | undefined) {}

  async serve({ method, headers }: IncomingMessage, path: string): Promise<Reply> {
    if (method !== 'GET' && method !== 'HEAD')
      throw new Refusal(405, `${quote(path)} takes GET`, { allow: 'GET' });
    const file = await (await this.listing()).get(path)?.().catch(unlessMissing);
    if (!file) throw new Refusal(404, `the console has no file ${quote(path)}`);
    return takesGzip(headers['accept-encoding']) ? file.gzipped : file.plain;
  }

  /** The page is read with it, so that a later build cannot make it name what is not listed. */
  private async list(): Promise<Map<string, () => Promise<ConsoleFile>>> {
    const { directory } = this;
    if (directory === undefined) throw new Refusal(404, 'this server has no console');
    const page = await read(join(directory, 'index.html'), CACHING.page).catch(unlessMissing);
    if (!page) throw new Refusal(404, "the console's files have not been built: run `npm run build`");
    const files = new Map([['/', () => Promise.resolve(page)]]);
    for (const entry of await readdir(join(directory, 'assets'), { withFileTypes: true })) {
      const path = join(directory, 'assets', entry.name);
      if (entry.isFile())
        files.set(
          `/assets/${entry.name}`,
          kept(() => read(path, CACHING.asset)),
        );
    }
    return files;
  }
}

/** Makes it once. A failure is not kept. */
function kept<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () =>
    (made ??= make().catch((error: unknown) => {
      made = undefined;
      throw error;
    }));
}

function unlessMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  return undefined;
}

async function read(path: string, caching: string): Promise<ConsoleFile> {
  const bytes = await readFile(path);
  const headers = {
    ...GUARDS,
    'content-type': TYPES[extname(path)] ?? 'application/octet-stream',
    'cache-control': caching,
    vary: 'accept-encoding',
  };
  return {
    plain: new Reply(200, bytes, headers),
    gzipped: new Reply(200, await promisify(gzip)(bytes), { ...headers, 'content-encoding': 'gzip' }),
  };
}

function takesGzip(accepted = ''): boolean {
  return accepted.split(',').some((coding) => {
    const [name, weight = 'q=1'] = coding.split(';').map((part) => part.trim().toLowerCase());
    return name === 'gzip' && Number(weight.slice('q='.length)) > 0;
  });
}
