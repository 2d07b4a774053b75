import { build } from './build.js';
import { handOver, whenMain } from './run.js';
import { obtainTool, pathWith } from './tools.js';

const NODE_FLAGS = ['--experimental-vm-modules', '--disable-warning=ExperimentalWarning'];

const COMMON_TOOLS = ['etcd', 'etcdctl', 'grpcurl'];
const CLIENT_TOOLS = ['java-suite', 'go-suite', 'grpcurl'];
const TOOLS_BY_PROJECT = {
  cluster: [...COMMON_TOOLS, 'promtool'],
  kubernetes: ['kubectl', 'helm', 'pulsar-go', 'seaweedfs'],
  clients: process.env.SERVER === 'pulsar' ? [...CLIENT_TOOLS, 'apache-pulsar'] : CLIENT_TOOLS,
};
/** These stay off PATH, where the readers' Python would hide the other. */
const LAKEHOUSE_TOOLS = ['table-readers', 'seaweedfs'];
const LAKEHOUSE_PROJECTS = ['lakehouse', 'cluster', 'setup'];

whenMain(import.meta.url, async ([names, ...args]) => {
  const projects = names.split(',');
  await build();
  // A suite whose tool is still missing says so itself.
  const tools = projects.flatMap((project) => TOOLS_BY_PROJECT[project] ?? COMMON_TOOLS);
  const PATH = pathWith([...new Set(tools), 'python'].map(obtainTool));
  if (projects.some((project) => LAKEHOUSE_PROJECTS.includes(project))) LAKEHOUSE_TOOLS.forEach(obtainTool);
  handOver([...NODE_FLAGS, 'node_modules/jest/bin/jest.js', ...args, '--selectProjects', ...projects], {
    PATH,
  });
});
