import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeDirectory, runCli, temporaryDirectory } from './support/index.ts';

let directory: string;
beforeEach(async () => {
  directory = await temporaryDirectory();
});
afterEach(() => removeDirectory(directory));

test.each([
  ['is missing', undefined, /the kubeconfig cannot be read: .*no such file/],
  ['is not YAML', 'users: [{ token: sesame', /the kubeconfig cannot be read: /],
  ['names no cluster', 'apiVersion: v1\nkind: Config\n', /there is no Kubernetes to connect to/],
])('geminga operator says so when its kubeconfig %s', async (_, content, complaint) => {
  const KUBECONFIG = join(directory, 'config');
  if (content !== undefined) await writeFile(KUBECONFIG, content);
  const { code, stderr } = await runCli(['operator', '--http-port=0'], { env: { KUBECONFIG } });
  expect(code).toBe(1);
  expect(stderr).toMatch(complaint);
  expect(stderr).not.toContain('sesame');
});
