// Builds the container images, and prints their names.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ARCHITECTURES, hostArchitecture } from './images-natives.js';
import { ROLES, stage } from './images-stage.js';
import { install } from './install.js';
import { root, run, whenMain } from './run.js';
import { readManifest } from './workspace.js';

const { version } = readManifest();

const USAGE = `Usage: npm run images -- [FLAGS] [ROLE...]

Builds REGISTRY/geminga-ROLE:TAG for each role named, or for all: ${ROLES.join(', ')}.

  --base IMAGE       An image with Node and glibc (default: the official Node 24 slim image)
  --registry NAME    (default: localhost)
  --tag TAG          (default: ${version})
  --arch ARCH        ${Object.keys(ARCHITECTURES).join(' or ')} (default: this machine's)
  --builder COMMAND  Takes the flags of docker build (default: docker build, or else podman build)
  --stage DIRECTORY  Only writes each image's files to DIRECTORY/ROLE, and builds nothing`;

const OPTIONS = {
  base: { type: 'string' },
  registry: { type: 'string', default: 'localhost' },
  tag: { type: 'string', default: version },
  arch: { type: 'string', default: hostArchitecture() },
  builder: { type: 'string' },
  stage: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
};

whenMain(import.meta.url, async (args) => {
  const { values: flags, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (flags.help) return console.log(USAGE);
  const roles = positionals.length > 0 ? [...new Set(positionals)] : ROLES;
  for (const role of roles) requireOneOf('a role', role, ROLES);
  requireOneOf('--arch', flags.arch, Object.keys(ARCHITECTURES));
  for (const [name, value] of Object.entries(flags)) {
    if (value.trim() === '') throw new Error(`--${name} is empty`);
  }
  if (flags.stage === undefined) flags.builder ??= findBuilder();

  install();
  for (const role of roles) {
    if (flags.stage === undefined) console.log(await buildImage(role, flags));
    else await stage(role, flags.arch, join(flags.stage, role));
  }
});

async function buildImage(role, { base, registry, tag, arch, builder }) {
  const image = `${registry.replace(/\/$/, '')}/geminga-${role}:${tag}`;
  mkdirSync(join(root, 'dist/images'), { recursive: true });
  // A directory for each run, so that two can go on at once.
  const scratch = mkdtempSync(join(root, 'dist/images/context-'));
  try {
    await stage(role, arch, join(scratch, role));
    const [command, ...words] = builder.trim().split(/\s+/);
    run(command, [
      ...words,
      '--file=deploy/Dockerfile',
      `--target=${role}`,
      // Always given, because the builder's default need not be what was staged.
      `--platform=linux/${arch}`,
      `--build-arg=VERSION=${version}`,
      ...(base ? [`--build-arg=BASE=${base}`] : []),
      `--tag=${image}`,
      join(scratch, role),
    ]);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return image;
}

function findBuilder() {
  const found = ['docker', 'podman'].find((name) => !spawnSync(name, ['--version']).error);
  if (!found) throw new Error('there is no docker or podman: install one, or give --builder');
  return `${found} build`;
}

function requireOneOf(what, value, choices) {
  if (!choices.includes(value))
    throw new Error(`${what} must be one of ${choices.join(', ')}, but is "${value}"`);
}
