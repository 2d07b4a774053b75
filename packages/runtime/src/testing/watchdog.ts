import { Worker } from 'node:worker_threads';

const STALL_SECONDS_MAX = 45;
const NOTE_BYTES_MAX = 16 * 1024;
const [STEP, NOTE_BYTES, INPUT_BYTES] = [0, 1, 2];
const COUNTERS_BYTES = 12;

const WATCH = `
  const { workerData } = require('node:worker_threads');
  const counters = new Int32Array(workerData, 0, 3);
  const text = Buffer.from(workerData, ${COUNTERS_BYTES});
  let [last, seconds] = [0, 0];
  setInterval(() => {
    const [step, noteBytes, inputBytes] = counters;
    [last, seconds] = [step, step === last && noteBytes > 0 ? seconds + 1 : 0];
    if (seconds < ${STALL_SECONDS_MAX}) return;
    const input = text.toString('hex', noteBytes, noteBytes + inputBytes);
    require('node:fs').writeSync(2, text.toString('utf8', 0, noteBytes) + ' does not end. Input: ' + input + '\\n');
    process.kill(process.pid, 'SIGKILL');
  }, 1000);
`;

/** No timer fires in a thread that is stuck in a loop. So another thread says where, and ends the process. */
export class Watchdog {
  private readonly shared = new SharedArrayBuffer(COUNTERS_BYTES + NOTE_BYTES_MAX);
  private readonly counters = new Int32Array(this.shared, 0, 3);
  private readonly text = Buffer.from(this.shared, COUNTERS_BYTES);

  constructor() {
    new Worker(WATCH, { eval: true, workerData: this.shared, execArgv: [] }).unref();
  }

  watch(note: string, input: Buffer): void {
    const noteBytes = this.text.write(note);
    this.counters[INPUT_BYTES] = input.copy(this.text, noteBytes);
    this.counters[NOTE_BYTES] = noteBytes;
    Atomics.add(this.counters, STEP, 1);
  }

  rest(): void {
    this.counters[NOTE_BYTES] = 0;
  }
}
