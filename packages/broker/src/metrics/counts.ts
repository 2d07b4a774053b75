/** What a broker counts outside its topics, since it started. */
export class BrokerCounts {
  bundlesAcquired = 0;
  bundlesReleased = 0;
  /** Those that its balancer asked for, in all its terms as the leader. */
  bundleMoves = 0;
  bundleSplits = 0;
  readonly signInFailures = { pulsar: 0, grpc: 0, http: 0 };
}
