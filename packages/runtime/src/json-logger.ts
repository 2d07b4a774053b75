import { destination, pino, stdTimeFunctions } from 'pino';
import type { Logger } from './logger.ts';

export type LogLevel = 'debug' | 'info' | 'warn' | 'error' | 'silent';

/** Logs lines of JSON to stderr, unbuffered, so that a crash loses none. */
export function createJsonLogger(level: LogLevel): Logger {
  return pino(
    { level, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    destination({ dest: process.stderr.fd, sync: true }),
  );
}
