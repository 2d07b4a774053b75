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

/** The console's page and its assets. A request's path is only ever looked up in their listing. */
export class ConsoleFiles {
  private byPath: Promise<ReadonlyMap<string, ConsoleFile>> | undefined;

  constructor(private readonly directory: string | undefined) {}

  async serve({ method, headers }: IncomingMessage, path: string): Promise<Reply> {
    if (method !== 'GET' && method !== 'HEAD')
      throw new Refusal(405, `${quote(path)} takes GET`, { allow: 'GET' });
    const file = (await (this.byPath ??= this.load())).get(path);
    if (!file) throw new Refusal(404, `the console has no file ${quote(path)}`);
    return takesGzip(headers['accept-encoding']) ? file.gzipped : file.plain;
  }

  /** All at once, so that a later build cannot take away what the page names. */
  private async load(): Promise<Map<string, ConsoleFile>> {
    const { directory } = this;
    if (directory === undefined) throw new Refusal(404, 'this server has no console');
    try {
      const files = new Map([['/', await read(join(directory, 'index.html'), CACHING.page)]]);
      for (const entry of await readdir(join(directory, 'assets'), { withFileTypes: true })) {
        if (!entry.isFile()) continue;
        files.set(`/assets/${entry.name}`, await read(join(directory, 'assets', entry.name), CACHING.asset));
      }
      return files;
    } catch (error) {
      this.byPath = undefined;
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      throw new Refusal(404, "the console's files have not been built: run `npm run build`");
    }
  }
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
