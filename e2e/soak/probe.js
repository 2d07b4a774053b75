// The `geminga` command, with a socket on which the soak asks about its heap. The product has no such thing.
import { createServer } from 'node:net';
import { join } from 'node:path';
import { getHeapCodeStatistics, getHeapStatistics, setFlagsFromString, writeHeapSnapshot } from 'node:v8';
import { runInNewContext } from 'node:vm';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function measure() {
  collectGarbage();
  // Code is compiled for as long as paths become hot, which takes rare ones hours.
  const code = getHeapCodeStatistics();
  const codeBytes = code.code_and_metadata_size + code.bytecode_and_metadata_size;
  return {
    heapBytes: getHeapStatistics().used_heap_size - codeBytes,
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
