// Bundles the CLI and the console, and nothing else. This is the quick way to try a change.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { consoleFiles } from './bundle-console.js';
import { root, whenMain } from './run.js';
import { dependencyMismatches } from './workspace.js';

const DAY_MS = 24 * 60 * 60 * 1000;

/** esbuild's options for making chunks of the packages' source, in memory. */
export const FROM_SOURCE = {
  absWorkingDir: root,
  write: false,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  conditions: ['@geminga/source'],
};

/**
 * Bundles `entry` to dist/NAME/main.js. A process that is running or starting is not disturbed: chunks are
 * named for their contents, each file appears whole, main.js comes last, and old chunks stay for a while.
 */
export async function bundle(entry, name, { keepOldMs = DAY_MS, plugins = [] } = {}) {
  // Imported late, because the first build installs it.
  const esbuild = await import('esbuild');
  const outdir = join(root, 'dist', name);
  const { outputFiles } = await esbuild
    .build({
      ...FROM_SOURCE,
      entryPoints: { main: entry },
      outdir,
      plugins: [thirdPartyIsExternal, ...plugins],
    })
    .catch((cause) => {
      throw new Error(`${entry} could not be bundled`, { cause });
    });

  // The protocol package finds these at ../proto/, from its source, its own dist and here.
  const protoSource = join(root, 'packages/protocol/proto');
  const protos = filesUnder(protoSource).map((path) => ({
    path: join(root, 'dist/proto', relative(protoSource, path)),
    contents: readFileSync(path),
  }));
  const main = outputFiles.find(({ path }) => path === join(outdir, 'main.js'));
  const files = [...protos, ...outputFiles.filter((file) => file !== main), main];
  for (const file of files) writeWhole(file, file === main ? 0o755 : 0o644);

  removeOld([outdir, join(root, 'dist/proto')], files, keepOldMs);
  return main.path;
}

async function bundleConsole({ keepOldMs = DAY_MS } = {}) {
  const outdir = join(root, 'dist/console');
  const { files } = await consoleFiles(outdir);
  for (const file of files) writeWhole(file, 0o644);
  removeOld([outdir], files, keepOldMs);
}

export async function bundleCli(options) {
  await Promise.all([bundle('packages/cli/src/main.ts', 'lib', options), bundleConsole(options)]);
  for (const mismatch of dependencyMismatches()) console.error(`warning: ${mismatch}`);
}

/** A plugin that takes one of the `guards` out of the code, to show that a test notices. */
export function removing(guards, name) {
  if (!Object.hasOwn(guards, name)) throw new Error(`the guards are: ${Object.keys(guards).join(', ')}`);
  const { file, code, without } = guards[name];
  const path = join(root, file);
  const source = readFileSync(path, 'utf8');
  if (source.split(code).length !== 2) throw new Error(`${file} no longer has exactly one \`${code}\``);
  const changed = { contents: source.replace(code, without), loader: 'ts' };
  return {
    name,
    setup: (build) => build.onLoad({ filter: /\.ts$/ }, (args) => (args.path === path ? changed : undefined)),
  };
}

const thirdPartyIsExternal = {
  name: 'third-party-is-external',
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === 'entry-point' || path.startsWith('@geminga/') ? undefined : { external: true },
    );
  },
};

function filesUnder(directory) {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

function removeOld(directories, currentFiles, keepOldMs) {
  const current = new Set(currentFiles.map(({ path }) => path));
  for (const path of directories.flatMap(filesUnder)) {
    const modifiedMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (!current.has(path) && modifiedMs < Date.now() - keepOldMs) rmSync(path, { force: true });
  }
}

function writeWhole({ path, contents }, mode) {
  const partial = `${path}.${process.pid}.partial`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(partial, contents, { mode });
  renameSync(partial, path);
}

whenMain(import.meta.url, () => bundleCli());
