import { escapeControls } from '@geminga/protocol/name-rules';

/** A message can quote what a user typed, or what a server or DuckDB was given. */
export function failureLine(message: string): string {
  return `geminga: ${escapeControls(message.trim().replace(/\s*[\r\n]\s*/g, ' '))}\n`;
}

/** How every failure ends. A command's action only has to throw. */
export function exitWith(error: unknown): never {
  process.stderr.write(failureLine(error instanceof Error ? error.message || error.name : String(error)));
  process.exit(1);
}
