import { gunzipSync, gzipSync } from 'node:zlib';
import { openHudi } from '../../../src/formats/hudi/index.ts';
import { describeTableContract } from '../contract.ts';

describeTableContract('Hudi', openHudi, (store) => {
  for (const [path, bytes] of store.objects) {
    if (!path.endsWith('.json.gz')) continue;
    const stored = JSON.parse(gunzipSync(bytes).toString());
    store.objects.set(path, gzipSync(JSON.stringify({ ...stored, formatVersion: stored.formatVersion + 1 })));
  }
});
