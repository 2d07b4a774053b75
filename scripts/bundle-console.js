import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { root } from './run.js';

const SOURCE = join(root, 'packages/console/src');

/** The console's static files for `outdir`, in memory, and their sources. index.html comes last, since it names the others. */
export async function consoleFiles(outdir) {
  const esbuild = await import('esbuild');
  const { outputFiles, metafile } = await esbuild
    .build({
      absWorkingDir: root,
      entryPoints: [join(SOURCE, 'main.tsx'), join(SOURCE, 'icon.svg')],
      entryNames: '[name]-[hash]',
      outdir: join(outdir, 'assets'),
      write: false,
      metafile: true,
      bundle: true,
      minify: true,
      format: 'esm',
      target: 'es2023',
      conditions: ['@geminga/source'],
      loader: { '.svg': 'copy' },
      define: { 'process.env.NODE_ENV': '"production"' },
    })
    .catch((cause) => {
      throw new Error('the console could not be bundled', { cause });
    });
  const assetOf = (extension) => basename(outputFiles.find(({ path }) => path.endsWith(extension)).path);
  const page = readFileSync(join(SOURCE, 'index.html'), 'utf8').replace(
    /(?<=")assets\/\w+(\.\w+)(?=")/g,
    (_, extension) => `assets/${assetOf(extension)}`,
  );
  return {
    files: [...outputFiles, { path: join(outdir, 'index.html'), contents: page }],
    sources: Object.keys(metafile.inputs).map((path) => join(root, path)),
  };
}
