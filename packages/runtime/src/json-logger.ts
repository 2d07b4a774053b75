import { openSync } from 'node:fs';
import { destination, type DestinationStream, pino, stdTimeFunctions } from 'pino';
import type { Logger } from './logger.ts';

const UNWRITTEN_BYTES_MAX = 16 * 1024 * 1024;
/** JSON leaves these as they are, though they can end a line, drive a terminal or reorder what it shows. */
const UNESCAPED = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

export type LogLevel = 'debug' | 'info' | 'warn' | 'error' | 'silent';

/** Logs lines of JSON to stderr, or what `present` makes of each. Nothing is buffered, so a crash loses none. */
export function createJsonLogger(level: LogLevel, present?: (line: string) => string): Logger {
  return loggerTo(destination({ dest: process.stderr.fd, sync: true }), level, present);
}

/** The same, appended to a file that only its owner can read. Lines that cannot be written wait for the next one. */
export function openJsonLogFile(path: string, onError: (error: Error) => void): Logger {
  const stream = destination({
    dest: openSync(path, 'a', 0o600),
    sync: true,
    maxLength: UNWRITTEN_BYTES_MAX,
  });
  return loggerTo(stream.on('error', onError), 'info');
}

function loggerTo(stream: DestinationStream, level: LogLevel, streamWrite = escapeRest): Logger {
  const formatters = { level: (label: string): object => ({ level: label }) };
  return pino({ level, timestamp: stdTimeFunctions.isoTime, formatters, hooks: { streamWrite } }, stream);
}

function escapeRest(line: string): string {
  return line.replace(UNESCAPED, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
