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

/** A child that costs next to nothing until it logs, for things that are many and seldom have anything to say. */
export class LazyChildLogger implements Logger {
  constructor(
    private readonly parent: Logger,
    private readonly fields: Record<string, unknown>,
  ) {}

  debug(fields: Record<string, unknown>, message: string): void {
    this.parent.debug({ ...this.fields, ...fields }, message);
  }

  info(fields: Record<string, unknown>, message: string): void {
    this.parent.info({ ...this.fields, ...fields }, message);
  }

  warn(fields: Record<string, unknown>, message: string): void {
    this.parent.warn({ ...this.fields, ...fields }, message);
  }

  error(fields: Record<string, unknown>, message: string): void {
    this.parent.error({ ...this.fields, ...fields }, message);
  }

  child(fields: Record<string, unknown>): Logger {
    return new LazyChildLogger(this, fields);
  }
}
