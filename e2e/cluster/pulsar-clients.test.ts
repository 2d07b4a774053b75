import { readFileSync } from 'node:fs';
import { describeWith, ROOT, run, startCluster } from '../support/index.ts';

const SUITE = `${ROOT}e2e/cluster/pulsar_clients.py`;
const CASES = readFileSync(SUITE, 'utf8').match(/(?<=def test_)\w+/g)!;

describeWith('etcd', 'a cluster', () => {
  describeWith('python', 'and the official Python client', (python) => {
    let cluster;
    beforeAll(async () => {
      cluster = await startCluster();
    });
    afterAll(() => cluster?.close());

    test.each(CASES)('%s', async (name) => {
      const command = [python, SUITE, cluster.brokers[0].httpUrl, `Cluster.test_${name}`];
      const { code, stdout, stderr } = await run(command, { env: { no_proxy: '*' } });
      expect(code === 0 ? 'passed' : stdout + stderr).toBe('passed');
    });
  });
});
