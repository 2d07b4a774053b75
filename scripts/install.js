import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, run, whenMain } from './run.js';
import { readManifest, workspacePackages } from './workspace.js';

const STAMP = join(root, 'node_modules/.geminga-installed');

/** Installs what the lockfile names, unless that has been done. */
export function install() {
  const fingerprint = inputsFingerprint();
  if (existsSync(STAMP) && readFileSync(STAMP, 'utf8') === fingerprint) return;
  // The build needs its tools even under NODE_ENV=production, and may find a node_modules that npm made.
  const flags = ['--frozen-lockfile', '--prod=false', '--config.confirm-modules-purge=false'];
  pnpm(['install', ...flags]);
  writeFileSync(STAMP, fingerprint);
}

/** Runs the pnpm that package.json pins. npm fetches it the first time. */
export function pnpm(args) {
  run('npm', ['exec', '--yes', '--prefer-offline', '--', readManifest().packageManager, ...args], {
    env: ownEnv(),
  });
}

function inputsFingerprint() {
  const manifests = workspacePackages().map(({ directory }) => join(directory, 'package.json'));
  const hash = createHash('sha256').update(`${process.platform} ${process.arch}`);
  for (const file of ['package.json', 'pnpm-lock.yaml', 'pnpm-workspace.yaml', ...manifests]) {
    hash.update(readFileSync(join(root, file)));
  }
  return hash.digest('hex');
}

/** npm hands its flags down as variables, and those of `npm install -g` or `npm pack --dry-run` are not for us. */
function ownEnv() {
  const inherited = /^npm_config_(global|location|dry_run|json|force|omit|production)$/i;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
}

whenMain(import.meta.url, install);
