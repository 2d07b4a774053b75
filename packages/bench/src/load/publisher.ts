/** What a scenario needs of any system. A new peer is one of these, and a function that starts its server. */
export interface Publisher {
  /** Resolves once each message has been confirmed, with at most `window` of them unconfirmed at a time. */
  publish(messageCount: number, window: number): Promise<void>;
  close(): unknown;
}

export interface Workload {
  readonly messageBytes: number;
  /** 1 for no batching. Counts and windows are multiples of it. */
  readonly batchSize: number;
}

export const TOPIC = 'bench';
