import type { Clock } from './clock.ts';
import type { Logger } from './logger.ts';

const INTERVAL_MS = 10_000;

/** For what any caller can cause, as often as it likes. Between two warnings, the rest are logged at debug. */
export class ThrottledWarnings {
  private warnedAtMs = -Infinity;
  private unreported = 0;

  constructor(
    private readonly logger: Logger,
    private readonly clock: Clock,
  ) {}

  warn(fields: Record<string, unknown>, message: string): void {
    const { unreported } = this;
    const nowMs = this.clock.monotonic();
    if (nowMs - this.warnedAtMs < INTERVAL_MS) {
      this.unreported++;
      return this.logger.debug(fields, message);
    }
    this.warnedAtMs = nowMs;
    this.unreported = 0;
    this.logger.warn(unreported > 0 ? { ...fields, unreported } : fields, message);
  }
}
