type Log = (fields: Record<string, unknown>, message: string) => void;

/** The part of pino that the packages use. An error goes in the field `err`. */
export interface Logger {
  debug: Log;
  info: Log;
  warn: Log;
  error: Log;
  child(fields: Record<string, unknown>): Logger;
}

const ignore: Log = () => undefined;

export const silentLogger: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  child: () => silentLogger,
};
