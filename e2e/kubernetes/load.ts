import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { removeDirectory, ROOT, temporaryDirectory } from '../support/index.ts';
import { CLIENT, eventually, type Site } from './support.ts';

/** The image has the one native module that the client needs. */
const CRC32 = '/opt/geminga/node_modules/@node-rs/crc32/binding.node';

/** publisher.ts, in the client pod. */
export class Load {
  constructor(private readonly site: Site) {}

  async install(topic: string) {
    const directory = await temporaryDirectory();
    await build({
      entryPoints: [`${ROOT}e2e/kubernetes/publisher.ts`],
      outfile: join(directory, 'lib/main.mjs'),
      bundle: true,
      format: 'esm',
      platform: 'node',
      conditions: ['@geminga/source'],
      external: ['lz4-napi', 'snappy', '@bokuweb/zstd-wasm'],
      banner: {
        js: `const require = process.getBuiltinModule('module').createRequire(import.meta.url), __dirname = '';`,
      },
      plugins: [
        {
          name: 'crc32',
          setup(bundler) {
            bundler.onResolve({ filter: /^@node-rs\/crc32$/ }, ({ path }) => ({ path, namespace: 'image' }));
            bundler.onLoad({ filter: /./, namespace: 'image' }, () => ({
              contents: `module.exports = require(String('${CRC32}'))`,
            }));
          },
        },
      ],
    });
    await cp(`${ROOT}packages/protocol/proto`, join(directory, 'proto'), { recursive: true });
    await this.site.kubectl('cp', directory, `${CLIENT}:/work/publisher`);
    await removeDirectory(directory);
    await this.shell(`node /work/publisher/lib/main.mjs ${topic} >/work/publisher.log 2>&1 &`);
  }

  async start() {
    await this.shell('touch /work/start');
  }

  /** Waits until more is confirmed on both routes, and all that was confirmed before has been received. */
  async flows() {
    const before = await eventually(() => this.progress());
    const earlier = new Set(before.confirmed);
    const { failures } = await eventually(async () => {
      const now = await this.progress();
      const routes = now.confirmed.slice(earlier.size).map((value) => value.split('-')[0]);
      expect(new Set(routes)).toEqual(new Set(['direct', 'forwarded']));
      expect(now.unreceived.filter((value) => earlier.has(value)).slice(0, 3)).toEqual([]);
      return now;
    });
    expect(failures.slice(0, 3)).toEqual([]);
  }

  /** Resolves with all that was ever confirmed. */
  async stop() {
    await this.shell('touch /work/stop');
    return eventually(async () => {
      const { confirmed, isLast } = await this.progress();
      expect(isLast).toBe(true);
      return confirmed;
    });
  }

  private async progress(): Promise<{
    confirmed: string[];
    unreceived: string[];
    failures: string[];
    isLast: boolean;
  }> {
    return JSON.parse(
      await this.shell('cat /work/progress.json || { cat /work/publisher.log >&2; exit 1; }'),
    );
  }

  private shell(script: string) {
    return this.site.kubectl(`exec ${CLIENT} -- sh -c`, script);
  }
}
