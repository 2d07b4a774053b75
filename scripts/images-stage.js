// Lays out the files of one image, so that the Dockerfile has only to copy them.
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { consoleFiles } from './bundle-console.js';
import { bundleRole, packageOf } from './images-bundle.js';
import { nativeBinary, NATIVES } from './images-natives.js';
import { root } from './run.js';
import { readManifest } from './workspace.js';

export const ROLES = ['broker', 'bookie', 'operator'];

/** The directories in which packages have .proto or .wasm files that they read at run time. */
const DATA_DIRECTORIES = {
  '@bokuweb/zstd-wasm': 'dist/common',
  '@grpc/grpc-js': 'proto',
  '@grpc/reflection': 'build/proto',
  etcd3: 'proto',
  'grpc-health-check': 'proto',
};

/** Fills the new directory `context` with root/, which goes to /, and for a bookie with volumes/. */
export async function stage(role, architecture, context) {
  if (existsSync(context)) throw new Error(`${context} exists already`);
  const files = await roleFiles(role, architecture);
  // Any user must be able to read the image, whatever the builder's umask.
  const umask = process.umask(0o022);
  try {
    for (const [name, contents] of files) {
      const path = join(context, 'root/opt/geminga', name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, contents, { mode: name === 'lib/main.js' ? 0o755 : 0o644 });
    }
    mkdirSync(join(context, 'root/usr/local/bin'), { recursive: true });
    symlinkSync('../../../opt/geminga/lib/main.js', join(context, 'root/usr/local/bin/geminga'));

    for (const name of role === 'bookie' ? ['data', 'journal'] : []) {
      mkdirSync(join(context, 'volumes', name), { recursive: true });
      // A new Docker volume takes this mode, and the container may run as any user.
      chmodSync(join(context, 'volumes', name), 0o777);
    }
  } finally {
    process.umask(umask);
  }
}

/** The contents of each file under /opt/geminga. */
async function roleFiles(role, architecture) {
  const { code, sources } = await bundleRole(role);
  const uses = (path) => sources.includes(join(root, path));
  const files = new Map([
    ...code,
    ['package.json', identity(readManifest(), { type: 'module' })],
    ['LICENSE', readFileSync(join(root, 'LICENSE'))],
  ]);
  const addData = (from, to) => {
    for (const name of readdirSync(from, { recursive: true }).filter((each) =>
      /\.(proto|wasm)$/.test(each),
    )) {
      files.set(join(to, name), readFileSync(join(from, name)));
    }
  };
  const addBinary = (name, to) => {
    const binary = nativeBinary(name, architecture);
    if (binary) files.set(to, readFileSync(binary));
    else
      console.error(
        `warning: ${name} has no ${architecture} binary, so the ${role} will refuse ${NATIVES[name].optional.neededFor}`,
      );
  };
  if (uses('packages/protocol/src/proto-files.ts')) addData(join(root, 'packages/protocol/proto'), 'proto');

  const web = role === 'broker' ? await consoleFiles(join(root, 'console')) : { files: [], sources: [] };
  for (const { path, contents } of web.files) files.set(relative(root, path), contents);

  // Of etcd3 we use only the .proto files, so the bundle does not show it.
  const unbundled = uses('packages/metadata/src/etcd/wire.ts')
    ? [realpathSync(join(root, 'node_modules/etcd3'))]
    : [];
  const packages = [...sources, ...web.sources, ...unbundled].map(packageOf).filter(Boolean);
  for (const [directory, name] of new Map(packages.map((each) => [each.directory, each.name]))) {
    const home = join('node_modules', name);
    const data = DATA_DIRECTORIES[name];
    if (data) addData(join(directory, data), join(home, data));
    if (NATIVES[name]) addBinary(name, join(home, 'binding.node'));
    for (const [path, contents] of licenceFiles(directory)) files.set(path, contents);
  }
  return files;
}

/** With each package's name and version, which scanners could not tell from the bundle. */
function licenceFiles(directory) {
  const manifest = readManifest(relative(root, directory));
  const home = `licenses/${manifest.name}@${manifest.version}`;
  const texts = readdirSync(directory, { recursive: true })
    .filter((path) => !path.startsWith('node_modules'))
    .filter((path) => /(^|\/)((un)?licen[cs]e|copying|notice)[^/]*$/i.test(path))
    .map((path) => [join(home, path), readFileSync(join(directory, path))]);
  return [[join(home, 'package.json'), identity(manifest)], ...texts];
}

function identity({ name, version, license, author, repository }, more = {}) {
  return `${JSON.stringify({ name, version, license, author, repository, ...more }, null, 2)}\n`;
}
