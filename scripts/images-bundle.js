// Bundles one role together with its third-party JavaScript, which then loads faster and takes less memory.
import { readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { FROM_SOURCE } from './bundle.js';
import { NATIVES } from './images-natives.js';
import { root } from './run.js';

/** CommonJS code still asks for Node's own modules and for the binaries, and it cannot use `import.meta`. */
const BANNER = `import { createRequire as requireFrom } from 'node:module';
const require = requireFrom(import.meta.url);
const bundleDirectory = import.meta.dirname;`;

/**
 * Returns the path and contents of each file in lib/, and the source files that went in. The code expects a
 * package's binary at node_modules/PACKAGE/binding.node, and its data files at their usual place there.
 */
export async function bundleRole(role) {
  // Imported late, because the first build installs it.
  const esbuild = await import('esbuild');
  const { outputFiles, metafile } = await esbuild
    .build({
      ...FROM_SOURCE,
      entryPoints: { main: `packages/cli/src/main-${role}.ts` },
      outdir: 'lib',
      metafile: true,
      banner: { js: BANNER },
      // V8 keeps the source in memory, at twice the size if any comment is not Latin-1. Names stay, for stacks.
      minifyWhitespace: true,
      lineLimit: 200,
      legalComments: 'none',
      logOverride: { 'import-is-undefined': 'error' },
      plugins: [
        lateImportsKeepTheirNames,
        nativesAreBinaries,
        packagesKeepTheirDirectories,
        kubernetesClientIsPure,
      ],
    })
    .catch((cause) => {
      throw new Error(`the ${role} could not be bundled`, { cause });
    });

  // A late import gets its chunk even when the code that would import it was dropped.
  const reached = new Set(['lib/main.js']);
  for (const chunk of reached) {
    for (const { path, external } of metafile.outputs[chunk].imports) if (!external) reached.add(path);
  }
  return {
    code: outputFiles
      .map(({ path, contents }) => [relative(root, path), contents])
      .filter(([path]) => reached.has(path)),
    sources: [...reached]
      .flatMap((chunk) => Object.entries(metafile.outputs[chunk].inputs))
      .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
      .map(([path]) => join(root, path)),
  };
}

/** The third-party package that a file belongs to, if any. */
export function packageOf(path) {
  const [directory, name] = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(`/${relative(root, path)}`) ?? [];
  return name && { name, directory: join(root, directory) };
}

/** A chunk made of CommonJS would have only a default export, so each gets the names that Node finds in it. */
const lateImportsKeepTheirNames = {
  name: 'late-imports-keep-their-names',
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, ({ path, kind, importer, resolveDir }) => {
      const isThirdParty = !isBuiltin(path) && !path.startsWith('@geminga/');
      if (kind !== 'dynamic-import' || !isThirdParty || packageOf(importer)) return undefined;
      // For an .mjs file, esbuild gives `default` the meaning that Node does.
      return { namespace: 'late', path: `${path}.mjs`, pluginData: { name: path, resolveDir } };
    });
    build.onLoad({ namespace: 'late', filter: /./ }, async ({ pluginData: { name, resolveDir } }) => {
      const names =
        NATIVES[name]?.optional?.names ??
        Object.keys(await import(name)).filter((each) => /^[a-z]\w*$/i.test(each));
      return { contents: `export { ${names.join(', ')} } from '${name}';`, resolveDir };
    });
  },
};

const nativesAreBinaries = {
  name: 'natives-are-binaries',
  setup(build) {
    build.onResolve({ filter: /\/binding\.node$/ }, () => ({ external: true }));
    // What takes an entry's place is CommonJS, so the entry must not be an ES module.
    build.onResolve({ filter: /^[^./]/ }, ({ path }) =>
      Object.hasOwn(NATIVES, path)
        ? { path: createRequire(import.meta.url).resolve(path), sideEffects: false }
        : undefined,
    );
    build.onLoad({ filter: /node_modules/ }, ({ path }) => {
      const { name, directory } = packageOf(path) ?? {};
      if (!Object.hasOwn(NATIVES, name)) return undefined;
      const { loader } = NATIVES[name];
      if (loader && path !== join(directory, loader)) return undefined;
      return { contents: `module.exports = require('../node_modules/${name}/binding.node');` };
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

/** Its modules do nothing on import, but it does not say so, and its index would bring in every API's client. */
const kubernetesClientIsPure = {
  name: 'kubernetes-client-is-pure',
  setup(build) {
    build.onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) =>
      resolveDir.includes('/node_modules/@kubernetes/client-node/')
        ? { path: join(resolveDir, path), sideEffects: false }
        : undefined,
    );
  },
};
