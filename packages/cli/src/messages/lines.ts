import { isUtf8 } from 'node:buffer';

/** The largest message fits, even with each of its bytes escaped in JSON. */
const LINE_BYTES_MAX = 32 * 1024 * 1024;
const LINE_END = /\r\n|\n|\r/;
const UTF16_BY_MARK = new Map([
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
]);

export interface Line {
  /** From 1, counting blank lines too. */
  readonly number: number;
  readonly text: string;
}

/** A fault in what the user gave us, at a line. */
export class LineError extends Error {
  constructor(
    readonly lineNumber: number,
    reason: string,
  ) {
    super(reason);
  }
}

/** The lines that are not blank, each as soon as it is complete, whatever ends them and whichever mark starts them. */
export async function* readLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line> {
  // Bytes are split as Latin-1 and decoded line by line, so that a bad one can be placed.
  let unfinished = '';
  let endedInReturn = false;
  let number = 0;
  for await (const chunk of asUtf8(chunks)) {
    if (chunk.length === 0) continue;
    const bytes = chunk.toString('latin1', endedInReturn && chunk[0] === 0x0a ? 1 : 0);
    endedInReturn = bytes.endsWith('\r');
    const [head = '', ...others] = bytes.split(LINE_END);
    unfinished += head;
    for (const next of others) {
      yield* decode(unfinished, ++number);
      unfinished = next;
    }
    if (unfinished.length > LINE_BYTES_MAX) {
      throw new LineError(number + 1, `it is longer than ${LINE_BYTES_MAX} bytes`);
    }
  }
  yield* decode(unfinished, number + 1);
}

function decode(latin1: string, number: number): Line[] {
  const bytes = Buffer.from(latin1, 'latin1');
  if (!isUtf8(bytes)) throw new LineError(number, 'it is not UTF-8 text');
  if (bytes.includes(0))
    throw new LineError(number, 'it has a NUL byte, as binary or unmarked UTF-16 files do');
  // Files that were joined have a mark in the middle.
  const text = bytes.toString().replace(/^\uFEFF/, '');
  return text.trim() === '' ? [] : [{ number, text }];
}

/** Converts UTF-16 that has a byte-order mark, as Windows PowerShell writes it, and passes on anything else. */
async function* asUtf8(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let start: Buffer | undefined = Buffer.alloc(0);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (let chunk of chunks) {
    if (start !== undefined) {
      start = chunk = Buffer.concat([start, chunk]);
      if (chunk.length < 2) continue;
      start = undefined;
      const encoding = UTF16_BY_MARK.get(chunk.toString('hex', 0, 2));
      if (encoding !== undefined) decoder = new TextDecoder(encoding, { fatal: true });
    }
    yield decoder === undefined ? chunk : Buffer.from(decoder.decode(chunk, { stream: true }));
  }
  yield start ?? Buffer.from(decoder?.decode() ?? '');
}
