// The `geminga` command, with a socket on which the soak asks about its heap. The product has no such thing.
import { Session } from 'node:inspector/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { getHeapCodeStatistics, getHeapStatistics, setFlagsFromString, writeHeapSnapshot } from 'node:v8';
import { runInNewContext } from 'node:vm';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

/** The largest live heap among the worker threads, if there are any. The session opens no port. */
async function measureThreads() {
  const session = new Session();
  const heaps = [];
  const finish = new Map();
  const ask = (sessionId, id, method) =>
    session
      .post('NodeWorker.sendMessageToWorker', { sessionId, message: JSON.stringify({ id, method }) })
      .catch(() => finish.get(sessionId)(0));
  session.on('NodeWorker.attachedToWorker', ({ params: { sessionId } }) => {
    heaps.push(new Promise((resolve) => finish.set(sessionId, resolve)));
    setImmediate(ask, sessionId, 1, 'HeapProfiler.collectGarbage');
  });
  session.on('NodeWorker.receivedMessageFromWorker', ({ params: { sessionId, message } }) => {
    const { id, result } = JSON.parse(message);
    if (id === 1) setImmediate(ask, sessionId, 2, 'Runtime.getHeapUsage');
    if (id === 2) finish.get(sessionId)(result.usedSize);
  });
  session.on('NodeWorker.detachedFromWorker', ({ params: { sessionId } }) => finish.get(sessionId)(0));
  session.connect();
  await session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  const largest = Math.max(0, ...(await Promise.all(heaps)));
  await nextTurn();
  session.disconnect();
  return largest > 0 ? { threadHeapBytes: largest } : {};
}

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
  socket.once('data', async (request) => {
    const { snapshotFile } = JSON.parse(request);
    if (snapshotFile) writeHeapSnapshot(snapshotFile);
    socket.end(JSON.stringify({ ...measure(), ...(await measureThreads()) }));
  });
})
  .listen(join(process.env.SOAK_PROBES, `${process.pid}.socket`))
  .unref();

await import('../../dist/lib/main.js');
