import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './run.js';

export function readManifest(directory = '.') {
  return JSON.parse(readFileSync(join(root, directory, 'package.json'), 'utf8'));
}

/** Each package of the workspace, as its directory and its package.json. */
export function workspacePackages() {
  const packages = readdirSync(join(root, 'packages')).map((name) => join('packages', name));
  return [...packages, 'examples/typescript', 'e2e']
    .filter((directory) => existsSync(join(root, directory, 'package.json')))
    .map((directory) => ({ directory, manifest: readManifest(directory) }));
}

/** The lists of a package.json that are installed with it, and the flags that make pnpm add to each. */
const ADD_FLAGS = { dependencies: '-w -E', optionalDependencies: '-w -E -O' };

/**
 * The bundle holds our own packages only, so the root package must depend on exactly what they do.
 * Returns a line for each difference.
 */
export function dependencyMismatches(rootManifest = readManifest()) {
  const manifests = new Map(workspacePackages().map(({ manifest }) => [manifest.name, manifest]));
  const bundled = new Set(['@geminga/cli']);
  const unused = new Set(Object.keys({ ...rootManifest.dependencies, ...rootManifest.optionalDependencies }));
  const mismatches = [];
  for (const owner of bundled) {
    for (const [list, flags] of Object.entries(ADD_FLAGS)) {
      for (const [name, version] of Object.entries(manifests.get(owner)[list] ?? {})) {
        unused.delete(name);
        if (manifests.has(name)) bundled.add(name);
        else if (rootManifest[list]?.[name] !== version) {
          mismatches.push(`${owner} needs ${name}: run \`pnpm add ${flags} ${name}@${version}\``);
        }
      }
    }
  }
  for (const name of unused) mismatches.push(`nothing bundled needs ${name}: run \`pnpm remove -w ${name}\``);
  return mismatches;
}
