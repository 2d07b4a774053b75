// Bundles one role together with its third-party JavaScript, which then loads faster and takes less memory.
import { readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { NATIVES } from './images-natives.js';
import { root } from './run.js';

/** CommonJS code still asks for Node's own modules and for the binaries, and it cannot use `import.meta`. */
const BANNER = `import { createRequire as requireFrom } from 'node:module';
const require = requireFrom(import.meta.url);
const bundleDirectory = import.meta.dirname;`;

/**
 * Returns the code for lib/main.js, and the source files that went into it. The code expects binaries at
 * ../node_modules/PACKAGE/binding.node, and the other files that a package reads at their usual place there.
 */
export async function bundleRole(role) {
  // Imported late, because the first build installs it.
  const esbuild = await import('esbuild');
  const { outputFiles, metafile } = await esbuild
    .build({
      absWorkingDir: root,
      entryPoints: [`packages/cli/src/main-${role}.ts`],
      write: false,
      metafile: true,
      // In one file, because a split bundle loses the named exports of CommonJS that is imported late.
      bundle: true,
      format: 'esm',
      platform: 'node',
      target: 'node20.19',
      conditions: ['@geminga/source'],
      banner: { js: BANNER },
      // V8 keeps the source in memory, at twice the size if any comment is not Latin-1. Names stay, for stacks.
      minifyWhitespace: true,
      lineLimit: 200,
      legalComments: 'none',
      logOverride: { 'import-is-undefined': 'error' },
      plugins: [nativesAreBinaries, packagesKeepTheirDirectories, unusedModulesAreDropped],
    })
    .catch((cause) => {
      throw new Error(`the ${role} could not be bundled`, { cause });
    });
  const [{ inputs }] = Object.values(metafile.outputs);
  const sources = Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0);
  return { code: outputFiles[0].contents, sources: sources.map((path) => join(root, path)) };
}

/** The third-party package that a file belongs to, if any. */
export function packageOf(path) {
  const [directory, name] = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(`/${relative(root, path)}`) ?? [];
  return name && { name, directory: join(root, directory) };
}

const nativesAreBinaries = {
  name: 'natives-are-binaries',
  setup(build) {
    build.onResolve({ filter: /\/binding\.node$/ }, () => ({ external: true }));
    build.onLoad({ filter: /node_modules/ }, ({ path }) => {
      const { name, directory } = packageOf(path) ?? {};
      if (!Object.hasOwn(NATIVES, name)) return undefined;
      const { loader } = NATIVES[name];
      if (loader && path !== join(directory, loader)) return undefined;
      const binary = `require('../node_modules/${name}/binding.node')`;
      // koffi's entry is an ES module, and cannot assign to `module`.
      return { contents: name === 'koffi' ? `export default ${binary};` : `module.exports = ${binary};` };
    });
  },
};

const packagesKeepTheirDirectories = {
  name: 'packages-keep-their-directories',
  setup(build) {
    build.onLoad({ filter: /node_modules.*\.c?js$/ }, ({ path }) => {
      const owner = packageOf(path);
      const source = readFileSync(path, 'utf8');
      if (!owner || !source.includes('__dirname')) return undefined;
      const staged = join('../node_modules', owner.name, relative(owner.directory, dirname(path)));
      const expression = `require('node:path').join(bundleDirectory, '${staged}')`;
      return { contents: source.replace(/\b__dirname\b/g, expression) };
    });
  },
};

/** These do nothing on import, but do not say so, and an index would bring in all that it re-exports. */
const PURE = /\/node_modules\/@kubernetes\/client-node\/|\/packages\/(protocol|runtime|bookie)\/src\//;

const unusedModulesAreDropped = {
  name: 'unused-modules-are-dropped',
  setup(build) {
    build.onResolve({ filter: /^\./ }, async ({ path, importer, kind, resolveDir, pluginData }) => {
      if (pluginData || kind !== 'import-statement' || !PURE.test(importer)) return undefined;
      const found = await build.resolve(path, { kind, resolveDir, pluginData: 'resolving' });
      return found.errors.length > 0 ? undefined : { path: found.path, sideEffects: false };
    });
  },
};
