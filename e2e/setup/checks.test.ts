import { chmod, cp, mkdir, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { dependencyMismatches, readManifest } from '../../scripts/workspace.js';
import { removeDirectory, ROOT, run, temporaryDirectory } from '../support/index.ts';

let scratch: string;
beforeEach(async () => {
  scratch = await temporaryDirectory();
});
afterEach(() => removeDirectory(scratch));

async function write(path: string, text: string) {
  await mkdir(dirname(join(scratch, path)), { recursive: true });
  await writeFile(join(scratch, path), text);
}

async function copy(...paths: string[]) {
  for (const path of paths) await cp(join(ROOT, path), join(scratch, path));
}

async function borrowConfiguration() {
  await copy(
    'package.json',
    'eslint.config.js',
    'tsconfig.json',
    'tsconfig.base.json',
    'tsconfig.source.json',
  );
  await symlink(join(ROOT, 'node_modules'), join(scratch, 'node_modules'));
}

test('the root package depends on exactly what the bundled packages do', () => {
  expect(dependencyMismatches()).toEqual([]);
  const { dependencies, optionalDependencies } = readManifest();
  const changed = {
    dependencies: { ...dependencies, pino: '1.0.0', spare: '1.0.0' },
    optionalDependencies: { ...optionalDependencies, '@duckdb/node-api': '1.0.0', extra: '1.0.0' },
  };
  expect(dependencyMismatches(changed)).toEqual([
    expect.stringContaining('@geminga/lakehouse needs @duckdb/node-api: run `pnpm add -w -E -O'),
    expect.stringContaining('@geminga/runtime needs pino'),
    expect.stringContaining('nothing bundled needs spare'),
    expect.stringContaining('nothing bundled needs extra'),
  ]);
});

test('the simulation refuses `--without` that names no guard', async () => {
  expect(await run([process.execPath, `${ROOT}scripts/simulate.js`, '--seeds=1', '--without'])).toMatchObject(
    {
      code: 1,
      stderr: expect.stringContaining('the guards are: '),
    },
  );
});

test('the import rule lets a package import only those below it', async () => {
  const refused = {
    'packages/ledger/src/up.ts': `import '@geminga/topic';`,
    'packages/ledger/src/up-type.ts': `export type * from '@geminga/broker';`,
    'packages/ledger/src/up-lazily.ts': `await import('@geminga/topic');`,
    'packages/ledger/src/relative.ts': `import '../../bookie/src/index.ts';`,
    'packages/runtime/test/up.test.ts': `import '@geminga/protocol/grpc';`,
    'packages/client/src/server.ts': `import '@geminga/topic';`,
  };
  const allowed = {
    'packages/ledger/src/down.ts': `import '@geminga/bookie';\nawait import('@geminga/runtime/testing');`,
  };
  await borrowConfiguration();
  for (const [path, text] of Object.entries({ ...refused, ...allowed })) await write(path, text);

  const { stdout } = await run(['node_modules/.bin/eslint', '--format=json', 'packages'], { cwd: scratch });
  const flagged = JSON.parse(stdout)
    .filter((file: { messages: unknown }) => JSON.stringify(file.messages).includes('"no-restricted-'))
    .map((file: { filePath: string }) => file.filePath.slice(scratch.length + 1));
  expect(flagged.sort()).toEqual(Object.keys(refused).sort());
});

test('the type check covers a package that the build never compiles', async () => {
  await borrowConfiguration();
  await write('packages/operator/src/plan.ts', `export const replicas: number = 'three';`);
  const result = await run(['node_modules/.bin/tsc', '-p', 'tsconfig.source.json'], { cwd: scratch });
  expect(result.stdout).toContain('packages/operator/src/plan.ts');
  expect(result.code).not.toBe(0);
});

describe('.ci/run, over stand-ins for its steps', () => {
  const jest = (passed: number, failed: number) =>
    `for last; do :; done; echo '{"numPassedTests":${passed},"numFailedTests":${failed}}' >"\${last#*=}"; exit ${failed}`;

  const LOSS = `{ echo 'anomalies  12 lost'; exit 1; }`;
  const PLACES = { up: 'main/.ci/kubernetes', 'local-cluster': 'shared/bin' };

  test.each([
    ['all is well', {}, '55 passed, 0 failed'],
    ['tests fail', { jest: jest(8, 2) }, '43 passed, 12 failed'],
    ['the build fails before any test', { jest: 'exit 1' }, '11 passed, 4 failed'],
    ['Kubernetes does not start', { up: 'exit 1' }, '44 passed, 1 failed'],
    ['the chaos run fails', { chaos: LOSS }, '54 passed, 1 failed'],
    ['it passes without the sync too', { chaos: 'exit 0' }, '54 passed, 1 failed'],
    ['it fails there for another reason', { chaos: '[ "$4" != --without ]' }, '54 passed, 1 failed'],
    ['Node 24 crashes', { node24: 'exit 139' }, '51 passed, 1 failed'],
    ['only ESLint fails', { eslint: 'exit 1' }, '54 passed, 1 failed'],
    ['only Prettier fails', { prettier: 'exit 1' }, '54 passed, 1 failed'],
    [
      'Prettier is stuck once',
      { prettier: 'mkdir stuck 2>/dev/null && exit 124; exit 0' },
      '55 passed, 0 failed',
    ],
    ['Prettier is stuck twice', { prettier: 'exit 124' }, '54 passed, 1 failed'],
    ['only the types are wrong', { tsc: '[ $2 != tsconfig.source.json ]' }, '54 passed, 1 failed'],
    ["only the console's are", { tsc: '[ $2 != packages/console ]' }, '54 passed, 1 failed'],
  ])('when %s', async (_, failures, summary) => {
    await cp(join(ROOT, '.ci/run'), join(scratch, 'main/.ci/run'));
    await write('main/scripts/tools.js', `console.log('node24')`);
    const steps = {
      npm: 'if [ "$2" = test:chaos ]; then chaos "$@"; else jest "$@"; fi',
      chaos: `[ "$4" != --without ] || ${LOSS}`,
      ...{ jest: jest(10, 0), dpkg: '', node24: jest(3, 0), eslint: '', prettier: '', tsc: '', up: '' },
      'local-cluster': 'if [ "$1" = exec ]; then shift; "$@"; else echo "cluster $1"; fi',
      ...failures,
    };
    for (const [name, script] of Object.entries(steps)) {
      const path = join(PLACES[name] ?? 'main/node_modules/.bin', name);
      await write(path, `#!/bin/sh\n${script}\n`);
      await chmod(join(scratch, path), 0o755);
    }
    const env = { PATH: `${scratch}/main/node_modules/.bin:${process.env.PATH}` };
    const { code, stdout } = await run([join(scratch, 'main/.ci/run')], { env });
    expect(stdout.trimEnd().split('\n').at(-1)).toBe(summary);
    expect(stdout).toContain('cluster down');
    expect(code).toBe(summary.endsWith(' 0 failed') ? 0 : 1);
  });
});
