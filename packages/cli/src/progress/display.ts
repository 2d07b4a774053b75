import { escapeControls } from '@geminga/protocol/name-rules';
import { paintFor, takesCodes } from '../terminal.ts';
import { progressLine, type Step, type Work } from './line.ts';
import { Pace } from './pace.ts';

const REDRAW_MS = 200;
/** A dumb terminal cannot redraw, and gets a new line this often. */
const DUMB_REDRAW_MS = 5000;
const COLUMNS_IF_UNKNOWN = 80;
const ERASE_DOWN = '\r\x1b[J';
/** The news of a resize can come after the next line has gone out. */
const [WRAP_OFF, WRAP_ON] = ['\x1b[?7l', '\x1b[?7h'];
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export interface Progress {
  /** False if standard error is not a terminal. `show` then does nothing. */
  readonly isShown: boolean;
  show(step: Step): void;
  /** Writes a line that stays, above the display. */
  print(line: string): void;
}

export interface WatchedWork extends Work {
  /** Printed if a signal ends the command. */
  readonly ifInterrupted?: string;
}

/** Shows on standard error how far `run` has come, and removes that however it ends. */
export async function withProgress<T>(
  work: WatchedWork,
  run: (progress: Progress) => Promise<T>,
): Promise<T> {
  if (!process.stderr.isTTY) return run({ isShown: false, show: () => undefined, print: printLine });
  const display = new Display(work);
  try {
    return await run(display);
  } finally {
    display.close();
  }
}

function printLine(line: string): void {
  process.stderr.write(`${escapeControls(line)}\n`);
}

/**
 * The cursor rests at the start of the line. So if the terminal narrows and wraps the line, erasing downwards still
 * takes all of it. No change of the terminal's modes outlasts a write, so SIGKILL and Ctrl-Z leave none wrong.
 */
class Display implements Progress {
  readonly isShown = true;
  private readonly redraws = takesCodes(process.stderr);
  private readonly pace = new Pace();
  private readonly timer = setInterval(() => this.draw(), this.redraws ? REDRAW_MS : DUMB_REDRAW_MS).unref();
  private step: Step | undefined;
  private startMs: number | undefined;

  constructor(private readonly work: WatchedWork) {
    // Ahead of the command's own, which may be there only once.
    for (const signal of SIGNALS) process.prependListener(signal, this.onSignal);
    process.prependListener('uncaughtExceptionMonitor', this.close);
  }

  show(step: Step): void {
    const isFirst = this.startMs === undefined;
    this.startMs ??= performance.now();
    this.step = step;
    if (step.done !== undefined) this.pace.note(step.done, performance.now());
    if (isFirst || this.redraws) this.draw();
  }

  print(line: string): void {
    this.erase();
    printLine(line);
    if (this.redraws) this.draw();
  }

  readonly close = (): void => {
    clearInterval(this.timer);
    for (const signal of SIGNALS) process.off(signal, this.onSignal);
    process.off('uncaughtExceptionMonitor', this.close);
    this.erase();
    this.step = undefined;
  };

  private readonly onSignal = (signal: NodeJS.Signals): void => {
    // The command winds down by itself.
    if (process.listenerCount(signal) > 1) return;
    this.close();
    if (this.work.ifInterrupted !== undefined) printLine(this.work.ifInterrupted);
    // The shell must see that the signal ended it, or a loop around the command would go on.
    process.kill(process.pid, signal);
  };

  private erase(): void {
    if (this.redraws && this.step) process.stderr.write(ERASE_DOWN);
  }

  private draw(): void {
    const { step, startMs } = this;
    if (step === undefined || startMs === undefined) return;
    const { stderr, env } = process;
    const nowMs = performance.now();
    const line = progressLine(
      this.work,
      { ...step, elapsedMs: nowMs - startMs, perSecond: this.pace.perSecond(nowMs) },
      {
        // Some terminals wrap as soon as the last column is written.
        width: (stderr.columns || COLUMNS_IF_UNKNOWN) - 1,
        paint: paintFor(stderr),
        hasUnicode: /utf-?8/i.test([env.LC_ALL, env.LC_CTYPE, env.LANG].find(Boolean) ?? ''),
      },
    );
    stderr.write(this.redraws ? `${ERASE_DOWN}${WRAP_OFF}${line}${WRAP_ON}\r` : `${line}\n`);
  }
}
