export interface BalancingSettings {
  /** Between load reports, and between the leader's rounds. */
  readonly intervalMs: number;
  readonly autoBalance: boolean;
  /** Loads that differ by less than this share of a core count as even. */
  readonly margin: number;
  /** How long a bundle that was sent to a broker is left there. */
  readonly coolDownMs: number;
  readonly autoSplit: boolean;
  /** A bundle above any of these three is hot. Traffic counts both ways. */
  readonly splitMessagesPerSecond: number;
  readonly splitBytesPerSecond: number;
  readonly splitTopics: number;
  /** A namespace with this many bundles is not split for load. */
  readonly splitBundlesMax: number;
  /** After this, the leader takes a bundle from an owner that has not let go. */
  readonly handoverTimeoutMs: number;
}

export type BalancingOptions = Partial<BalancingSettings>;

export const BALANCING_DEFAULTS: BalancingSettings = {
  intervalMs: 2000,
  autoBalance: true,
  margin: 0.2,
  coolDownMs: 300_000,
  autoSplit: true,
  splitMessagesPerSecond: 30_000,
  splitBytesPerSecond: 100 * 1024 * 1024,
  splitTopics: 1000,
  splitBundlesMax: 128,
  handoverTimeoutMs: 30_000,
};
