import { execFileSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import xterm from '@xterm/headless';
import { Program, type RunOptions } from './cli.ts';

const PATIENCE_MS = 30_000;
/** Sets the window's title to the terminal's device, which is how a test learns it. */
const PRELUDE = String.raw`stty cols 100 rows 40; printf '\033]0;%s\007' "$(tty)"`;

export const shellQuoted = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

/** A program on a real pseudo-terminal, from util-linux's `script`, and the screen that a person would see. */
export class Terminal {
  /** The exit code, or 128 more than the signal. The screen is final by then. */
  readonly ended: Promise<number | null>;
  private readonly program: Program;
  private readonly emulator = new xterm.Terminal({ cols: 100, rows: 40, allowProposedApi: true });
  private readonly events = new EventEmitter();
  private device = '';

  constructor(command: readonly string[], { cwd, env }: Omit<RunOptions, 'input'> = {}) {
    const line = `${PRELUDE}; exec ${command.map(shellQuoted).join(' ')}`;
    this.program = new Program(['script', '--quiet', '--return', '--command', line, '/dev/null'], {
      cwd,
      env: { SHELL: '/bin/sh', TERM: 'xterm', LC_ALL: 'C.UTF-8', NO_COLOR: undefined, ...env },
    });
    const show = (text: string) => new Promise<void>((resolve) => this.emulator.write(text, resolve));
    this.program.child.stdout.on(
      'data',
      (text: string) => void show(text).then(() => this.events.emit('change')),
    );
    this.emulator.onTitleChange((title) => (this.device ||= title));
    this.emulator.onData((reply) => this.type(reply));
    this.ended = this.program.ended.then(({ code }) => show('').then(() => code));
  }

  /** All that the program wrote, with its control codes. */
  get written(): string {
    return this.program.stdout.slice(this.program.stdout.indexOf('\x07') + 1);
  }

  /** With what has scrolled off, and with wrapped lines joined. */
  get screen(): string {
    const buffer = this.emulator.buffer.active;
    const rows = Array.from({ length: buffer.length }, (_, index) => buffer.getLine(index)!);
    return rows
      .map((row) => (row.isWrapped ? '' : '\n') + row.translateToString(true))
      .join('')
      .slice(1)
      .trimEnd();
  }

  type(keys: string): void {
    this.program.child.stdin.write(keys);
  }

  async shows(pattern: RegExp | string): Promise<void> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!(typeof pattern === 'string' ? this.screen.includes(pattern) : pattern.test(this.screen))) {
      await once(this.events, 'change', { signal }).catch(() => {
        throw new Error(`the screen never showed ${String(pattern)}:\n${this.screen}`);
      });
    }
  }

  /** The program is told only after its next write, as can happen over a network. */
  async resize(columns: number): Promise<void> {
    this.emulator.resize(columns, this.emulator.rows);
    await once(this.events, 'change');
    execFileSync('stty', ['-F', this.device, 'cols', String(columns)]);
  }

  /** Hangs up, which ends the program. */
  async close(): Promise<void> {
    await this.program.signal('SIGKILL');
  }
}
