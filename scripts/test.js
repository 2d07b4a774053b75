import { build } from './build.js';
import { handOver, whenMain } from './run.js';
import { obtainTool, pathWith } from './tools.js';

const NODE_FLAGS = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning'];

whenMain(import.meta.url, async ([projects, ...args]) => {
  await build();
  // A suite whose tool is still missing says so itself.
  const tools = projects === 'kubernetes' ? ['kubectl', 'helm', 'pulsar-go'] : ['etcd', 'grpcurl'];
  const PATH = pathWith([...tools, 'python'].map(obtainTool));
  handOver(
    [...NODE_FLAGS, 'node_modules/jest/bin/jest.js', ...args, '--selectProjects', ...projects.split(',')],
    { PATH },
  );
});
