import type { Logger } from '@geminga/runtime';
import { createJsonLogger, type LogLevel } from '@geminga/runtime/json-logger';

export type LogFormat = 'auto' | 'json' | 'text';

/** The log on stderr. */
export async function openLog(level: LogLevel, format: LogFormat): Promise<Logger> {
  if (format === 'json' || (format === 'auto' && !process.stderr.isTTY)) return createJsonLogger(level);
  const { textFor } = await import('./text.ts');
  return createJsonLogger(level, textFor(process.stderr));
}
