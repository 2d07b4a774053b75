// Moves Date.now by CLOCK_SHIFT_MS, in the process that loads this and in its threads.
const threads = process.getBuiltinModule('node:worker_threads');

const shiftMs = Number(process.env.CLOCK_SHIFT_MS);
const realNow = Date.now;
Date.now = () => realNow() + shiftMs;

threads.Worker = class extends threads.Worker {
  constructor(file, options) {
    super(file, { ...options, execArgv: ['--require', __filename] });
  }
};
process.getBuiltinModule('node:module').syncBuiltinESMExports();
