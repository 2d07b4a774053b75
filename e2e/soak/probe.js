// The `geminga` command, with a socket on which the soak asks about its heap. The product has no such thing.
import { createServer } from 'node:net';
import { join } from 'node:path';
import { getHeapSpaceStatistics, setFlagsFromString, writeHeapSnapshot } from 'node:v8';
import { runInNewContext } from 'node:vm';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function measure() {
  collectGarbage();
  // Machine code comes and goes with what is hot.
  const spaces = getHeapSpaceStatistics().filter((space) => !space.space_name.startsWith('code_'));
  return {
    heapBytes: spaces.reduce((sum, space) => sum + space.space_used_size, 0),
    bufferBytes: process.memoryUsage().arrayBuffers,
  };
}

createServer((socket) => {
  socket.on('error', () => undefined);
  socket.once('data', (request) => {
    const { snapshotFile } = JSON.parse(request);
    if (snapshotFile) writeHeapSnapshot(snapshotFile);
    socket.end(JSON.stringify(measure()));
  });
})
  .listen(join(process.env.SOAK_PROBES, `${process.pid}.socket`))
  .unref();

await import('../../dist/lib/main.js');
