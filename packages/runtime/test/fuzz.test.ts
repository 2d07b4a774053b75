import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readConfigFile } from '../src/settings/config-file.ts';
import { fuzz, FUZZ_TIMEOUT_MS } from '../src/testing/index.ts';

const directory = mkdtempSync(join(tmpdir(), 'geminga-fuzz-'));
let fileCount = 0;
afterAll(() => rmSync(directory, { recursive: true }));

test(
  'the file of settings',
  () =>
    fuzz({
      name: 'the file of settings',
      samples: [Buffer.from('data-dir: &d "/a"\nlabel: { zone: a }\nsuperuser: [a, b]\njournal-dir: *d\n')],
      inputCount: 150,
      isRefusal: (error) => (error as Error).name === 'Error',
      parse(bytes) {
        const path = join(directory, `${fileCount++}.yaml`);
        writeFileSync(path, bytes);
        return readConfigFile(path, (key) => !key.endsWith('dir'));
      },
    }),
  FUZZ_TIMEOUT_MS,
);
