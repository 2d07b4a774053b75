import { type Clock, CoarseClock, Histogram } from '@geminga/runtime';
import { Meter } from '../stats.ts';

/** What all of a broker's topics have done since it started. Nothing here falls when a topic leaves. */
export class Totals {
  readonly published = new Meter();
  readonly delivered = new Meter();
  redeliveredMessages = 0;
  /* These count entries, so a batch counts once. */
  readonly publishLatency = new Histogram();
  readonly deliveryLatency = new Histogram();
  readonly ackLatency = new Histogram();
  /** How often a topic or a subscription had to wait, or a client was turned away. */
  readonly throttled = {
    publish_rate: 0,
    publish_quota: 0,
    dispatch_rate: 0,
    dispatch_quota: 0,
    backlog_quota: 0,
    storage_quota: 0,
    connection_quota: 0,
  };
  /** How many `SeriesMeter`s there have been. */
  serial = 0;
  /** For timing runs, of which there can be one for each message. */
  readonly clock: CoarseClock;

  constructor(clock: Clock) {
    this.clock = new CoarseClock(clock);
  }
}

/** The meter of a topic or a subscription. A scrape may keep it, since it holds on to nothing of the topic. */
export class SeriesMeter extends Meter {
  /** Tells whether it was there at an earlier scrape. */
  readonly serial: number;
  redeliveredMessages = 0;

  constructor(totals: Totals, whole: Meter) {
    super(whole);
    this.serial = ++totals.serial;
  }
}
