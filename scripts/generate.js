// Writes the CRDs, and the chart's values schema and dashboard, from their sources in packages/operator.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bundle } from './bundle.js';
import { install } from './install.js';
import { root, whenMain } from './run.js';

const HEADER = '# Generated from packages/operator/src/resources by `npm run generate`. Do not edit.\n';

whenMain(import.meta.url, async () => {
  install();
  const { stringify } = await import('yaml');
  const main = await bundle('packages/operator/src/generate/files.ts', 'generate');
  const { generatedFiles } = await import(pathToFileURL(main));
  for (const [name, contents] of generatedFiles()) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    // Kubernetes reads YAML 1.1.
    const text = name.endsWith('.json')
      ? `${JSON.stringify(contents, undefined, 2)}\n`
      : HEADER + stringify(contents, { version: '1.1', lineWidth: 110, aliasDuplicateObjects: false });
    writeFileSync(path, text);
  }
});
