import { randomInt } from 'node:crypto';
import { GemingaError } from '@geminga/protocol';
import type { Clock, Disk, Logger, Random } from '@geminga/runtime';

export const KIB = 1024;
export const MIB = 1024 * KIB;
const GIB = 1024 * MIB;

export const BOOKIE_DEFAULTS = {
  journalBytesMax: 8 * GIB,
  reserveBytes: 256 * MIB,
  segmentBytes: 64 * MIB,
  scrubBytesPerSecond: 8 * MIB,
  scrubIntervalMs: 7 * 86_400_000,
} as const;

const secureRandom: Random = { next: () => randomInt(2 ** 32) / 2 ** 32 };

export interface BookieOptions {
  readonly disk: Disk;
  readonly clock: Clock;
  readonly logger: Logger;
  /** For a simulation. It chooses the stamp, which real clients must not be able to guess. */
  readonly random?: Random;
  readonly dataDirectory: string;
  readonly journalDirectory: string;
  /** The caller holds the locks of both directories. */
  readonly isLocked?: boolean;
  /** Above this, the oldest segments are moved to the data directory. */
  readonly journalBytesMax?: number;
  /** Free space that `data` appends may not use. */
  readonly reserveBytes?: number;
  readonly segmentBytes?: number;
  /** How fast the scrubber reads. 0 turns it off. */
  readonly scrubBytesPerSecond?: number;
  /** Between the starts of two of its passes. */
  readonly scrubIntervalMs?: number;
  /** Called once, when a write or a sync has failed. The bookie refuses everything from then on. */
  readonly onFatal: (error: Error) => void;
  /** Called when `writable` or `damageCount` has changed. */
  readonly onStatusChange?: () => void;
}

export type Settings = Required<BookieOptions>;

export function settingsFrom(options: BookieOptions): Settings {
  const setting = (name: keyof typeof BOOKIE_DEFAULTS, min: number, max: number): number => {
    const value = options[name] ?? BOOKIE_DEFAULTS[name];
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new GemingaError(
      'InvalidArgument',
      `${name} must be a whole number from ${min} to ${max}, not ${value}`,
    );
  };
  return {
    ...options,
    isLocked: options.isLocked ?? false,
    random: options.random ?? secureRandom,
    onStatusChange: options.onStatusChange ?? (() => undefined),
    journalBytesMax: setting('journalBytesMax', 0, Number.MAX_SAFE_INTEGER),
    reserveBytes: setting('reserveBytes', 0, Number.MAX_SAFE_INTEGER),
    scrubBytesPerSecond: setting('scrubBytesPerSecond', 0, Number.MAX_SAFE_INTEGER),
    scrubIntervalMs: setting('scrubIntervalMs', 1000, Number.MAX_SAFE_INTEGER),
    // Positions in a file are 32 bits wide.
    segmentBytes: setting('segmentBytes', 16 * KIB, GIB),
  };
}
