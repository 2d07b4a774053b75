// The outside programs that tests and the benchmark use. `node scripts/tools.js NAME` gets one and prints its path.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { root, run, whenMain } from './run.js';
import { goProgram, javaProgram, javaWithClasses } from './tools-built.js';

const PULSAR_CLIENT_VERSION = '3.13.0';
const PYTHON_PACKAGES = [
  `pulsar-client[avro,protobuf]==${PULSAR_CLIENT_VERSION}`,
  'grpcio==1.86.1',
  'grpcio-tools==1.86.1',
];
const PYTHON_CHECK = `
import importlib.util, pulsar
assert pulsar.__version__ == '${PULSAR_CLIENT_VERSION}'
assert all(map(importlib.util.find_spec, ['fastavro', 'google.protobuf', 'grpc', 'grpc_tools']))
`;
/** Other people's readers of the lakehouse formats. */
const READER_VERSIONS = { pyiceberg: '0.12.0', deltalake: '1.6.6', hudi: '0.5.0', pyarrow: '27.0.0' };
const READER_PACKAGES = Object.entries(READER_VERSIONS).map((pin) => pin.join('=='));
const READER_CHECK = `
from importlib.metadata import version
assert all(version(name) == wanted for name, wanted in ${JSON.stringify(READER_VERSIONS)}.items())
`;
const NEEDS_PYTHON = 'Python 3 with its venv module (on Debian, python3-venv)';
const GRPCURL_MODULE = 'github.com/fullstorydev/grpcurl/cmd/grpcurl@v1.9.4';
const NATS_MODULE = 'github.com/nats-io/nats-server/v2@v2.15.3';

/**
 * Each tool is looked for on PATH if `fromPath`, then as .tools/NAME/bin/PROGRAM, where its installers put it.
 * `check` is the arguments with which the right program succeeds, or a test of its path.
 */
const TOOLS = {
  python: {
    program: 'python',
    fromPath: false,
    check: ['-c', PYTHON_CHECK],
    installers: [fromPyPi(PYTHON_PACKAGES)],
    needs: NEEDS_PYTHON,
  },
  'table-readers': {
    program: 'python',
    fromPath: false,
    check: ['-c', READER_CHECK],
    installers: [fromPyPi(READER_PACKAGES)],
    needs: NEEDS_PYTHON,
  },
  seaweedfs: {
    program: 'weed',
    fromPath: true,
    check: ['version'],
    installers: [fromCondaForge('seaweedfs')],
    needs: 'SeaweedFS or micromamba',
  },
  etcd: {
    program: 'etcd',
    fromPath: true,
    check: ['--version'],
    installers: [fromDebian('etcd-server'), fromCondaForge('etcd')],
    needs: 'etcd 3.4 or later (on Debian, etcd-server) or micromamba',
  },
  etcdctl: {
    program: 'etcdctl',
    fromPath: true,
    check: ['version'],
    installers: [fromDebian('etcd-client'), fromCondaForge('etcd')],
    needs: 'etcdctl (on Debian, etcd-client) or micromamba',
  },
  grpcurl: {
    program: 'grpcurl',
    fromPath: true,
    check: ['-version'],
    installers: [fromCondaForge('grpcurl'), fromGo(GRPCURL_MODULE)],
    needs: 'grpcurl, Go or micromamba',
  },
  go: { program: 'go', fromPath: true, check: ['version'], installers: [], needs: 'Go' },
  'pulsar-go': goProgram('pulsar-client', 'e2e/kubernetes/pulsar-client'),
  'pulsar-remote': goProgram('pulsar-remote', 'e2e/chaos/pulsar-remote'),
  'go-suite': goProgram('go-suite', 'e2e/clients/go', ['test', '-c', '-vet=off']),
  'java-suite': javaProgram('java-suite', 'e2e/clients/java', {
    main: 'conformance.Runner',
    pulsarVersions: ['4.2.4', '2.11.4'],
  }),
  'apache-pulsar': javaProgram('apache-pulsar', 'e2e/clients/apache-pulsar', {
    main: 'org.apache.pulsar.PulsarStandaloneStarter',
    pulsarVersions: ['4.2.4'],
  }),
  'kafka-java': javaWithClasses('kafka-java', 'packages/bench/peers/kafka'),
  'pulsar-java': javaWithClasses('pulsar-java', 'e2e/clients/apache-pulsar'),
  'driver-java': javaWithClasses('driver-java', 'packages/bench/drivers/java'),
  'driver-go': goProgram('driver-go', 'packages/bench/drivers/go'),
  'nats-server': {
    program: 'nats-server',
    fromPath: true,
    check: ['--version'],
    installers: [fromGo(NATS_MODULE)],
    needs: 'nats-server or Go',
  },
  kubectl: {
    program: 'kubectl',
    fromPath: true,
    check: ['version', '--client'],
    installers: [fromCondaForge('kubernetes-client')],
    needs: 'kubectl or micromamba',
  },
  helm: {
    program: 'helm',
    fromPath: true,
    check: ['version'],
    installers: [fromCondaForge('kubernetes-helm')],
    needs: 'Helm or micromamba',
  },
  promtool: {
    program: 'promtool',
    fromPath: true,
    check: ['--version'],
    installers: [fromDebian('prometheus')],
    needs: 'promtool (on Debian, prometheus)',
  },
  chromium: {
    program: 'chromium',
    fromPath: true,
    check: ['--version'],
    installers: [],
    needs: 'Chromium (on Debian, chromium)',
  },
  node24: {
    program: 'node',
    fromPath: true,
    check: ['-e', `process.exit(process.version.startsWith('v24.') ? 0 : 1)`],
    installers: [fromCondaForge('nodejs=24')],
    needs: 'Node 24 or micromamba',
  },
};

/** The path of a tool that is there and works, or undefined. */
export function findTool(name) {
  const { program, fromPath, check } = describe(name);
  const onPath = fromPath ? (process.env.PATH ?? '').split(delimiter) : [];
  const works =
    typeof check === 'function' ? check : (path) => spawnSync(path, check, { stdio: 'ignore' }).status === 0;
  return [...onPath, join(root, '.tools', name, 'bin')]
    .map((directory) => join(directory, program))
    .find((path) => existsSync(path) && works(path));
}

/** Like `findTool`, but installs the tool into .tools/ if it has to. */
export function obtainTool(name) {
  let path = findTool(name);
  for (const install of describe(name).installers) {
    if (path) break;
    console.error(`Installing ${name} into .tools/`);
    try {
      install(join(root, '.tools', name));
    } catch (error) {
      console.error(error.message);
    }
    path = findTool(name);
  }
  return path;
}

/** Like `obtainTool`, but throws an error that says who needs the tool and how to get it. */
export function requireTool(name, user) {
  const path = obtainTool(name);
  if (!path) throw new Error(`${user} needs ${name}: ${howToGet(name)}`);
  return path;
}

/** PATH, followed by the directories of the programs that were found. */
export function pathWith(programs) {
  return [process.env.PATH, ...programs.filter(Boolean).map((path) => dirname(path))].join(delimiter);
}

export function howToGet(name) {
  return `install ${describe(name).needs}, then run \`node scripts/tools.js ${name}\``;
}

function describe(name) {
  if (!Object.hasOwn(TOOLS, name))
    throw new Error(`name one of these tools: ${Object.keys(TOOLS).join(', ')}`);
  return TOOLS[name];
}

function fromPyPi(packages) {
  const flags = ['--quiet', '--no-input', '--disable-pip-version-check'];
  return (directory) => {
    run('python3', ['-m', 'venv', '--clear', directory]);
    run(join(directory, 'bin/python'), ['-m', 'pip', 'install', ...flags, ...packages]);
  };
}

function fromGo(module) {
  return (directory) =>
    run('go', ['install', module], { env: { ...process.env, GOBIN: join(directory, 'bin') } });
}

/** Unpacks the package without installing it, which needs no root and starts no service. */
function fromDebian(name) {
  return (directory) => {
    rmSync(directory, { recursive: true, force: true });
    // A new machine has no package lists, or old ones, and only root may update the system's.
    const state = join(directory, 'apt');
    const apt = ['-qq', `-oDir::State::Lists=${state}`, `-oDir::Cache=${state}`];
    mkdirSync(join(state, 'partial'), { recursive: true });
    try {
      run('apt-get', [...apt, 'update']);
      run('apt-get', [...apt, 'download', name], { cwd: directory });
      rmSync(state, { recursive: true });
      const [archive] = readdirSync(directory);
      run('dpkg', ['--extract', archive, '.'], { cwd: directory });
      rmSync(join(directory, archive));
      symlinkSync('usr/bin', join(directory, 'bin'));
    } catch (error) {
      // The next installer wants the place to itself.
      rmSync(directory, { recursive: true });
      throw error;
    }
  };
}

function fromCondaForge(spec) {
  const flags = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
  return (directory) => run('micromamba', ['create', ...flags, '--prefix', directory, spec]);
}

whenMain(import.meta.url, ([name]) => {
  const path = obtainTool(name);
  if (!path) throw new Error(`${name} could not be installed: ${howToGet(name)}`);
  console.log(path);
});
