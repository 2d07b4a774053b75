import { createReadStream } from 'node:fs';
import { writeOutput } from '../write-output.ts';
import { textFor } from './text.ts';

/** A longer line is broken, and its pieces are no records. */
const LINE_CHARACTERS_MAX = 1024 * 1024;

export async function formatLogs(paths: readonly string[]): Promise<void> {
  // The failed write reports it.
  process.stdout.on('error', () => undefined);
  const toText = textFor(process.stdout);
  for (const path of paths.length > 0 ? paths : ['-']) {
    for await (const lines of linesOf(path)) if (!(await writeOutput(lines.map(toText).join('')))) return;
  }
}

/** Lines come as soon as they are whole, so that a log can be followed. */
async function* linesOf(path: string): AsyncGenerator<string[]> {
  const input = path === '-' ? process.stdin : createReadStream(path);
  let rest = '';
  try {
    for await (const text of input.setEncoding('utf8') as AsyncIterable<string>) {
      const lines = (rest + text).split('\n');
      rest = (lines.at(-1) ?? '').length > LINE_CHARACTERS_MAX ? '' : (lines.pop() ?? '');
      yield lines;
    }
  } catch (cause) {
    throw new Error(`cannot read ${path === '-' ? 'the input' : path}: ${(cause as Error).message}`, {
      cause,
    });
  }
  if (rest !== '') yield [rest];
}
