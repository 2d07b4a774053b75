import { readFileSync } from 'node:fs';
import { describeWith, ROOT, run, startServer } from '../support/index.ts';

const SUITE = `${ROOT}e2e/pulsar/conformance.py`;
const CASES = readFileSync(SUITE, 'utf8').match(/(?<=def test_)\w+/g)!;

describeWith('python', 'the official Python client', (python) => {
  let server;
  beforeAll(async () => {
    server = await startServer();
  });
  afterAll(() => server.dispose());

  test.each(CASES)('%s', async (name) => {
    const { code, stdout, stderr } = await run([python, SUITE, server.pulsarUrl, `Conformance.test_${name}`]);
    expect(code === 0 ? 'passed' : stdout + stderr).toBe('passed');
  });
});
