import { GemingaError, REPLICATION_CLUSTERS_MAX } from '@geminga/protocol';
import { describeScope } from './records.ts';

/** From this part of the limit on, ledgers are closed early. */
const TIGHT_PART = 0.5;
/** They are closed each time that the brokers together may have stored this part of the limit. */
const UNCLOSED_PART = 1 / 8;

/**
 * How many times the limit is stored. A topic refuses its peers only when that is as many as it has clusters. In an
 * outage, each can fill its quota with a backlog for the others, and keeps theirs too until all have taken that.
 */
export function timesFull(storageBytes: number, limitBytes: number): number {
  if (storageBytes >= REPLICATION_CLUSTERS_MAX * limitBytes) return REPLICATION_CLUSTERS_MAX;
  return Math.floor(storageBytes / limitBytes);
}

/** Pulsar has a code of its own for it. */
export class StorageQuotaExceeded extends GemingaError {
  constructor(
    readonly scope: string,
    readonly limitBytes: number,
  ) {
    super(
      'QuotaExceeded',
      `${describeScope(scope)} has used up its storage quota of ${limitBytes} bytes: consume or delete messages to publish again`,
    );
  }
}

/** Only a closed ledger is trimmed. So a scope whose consumers keep up would otherwise fill its quota, and stay there. */
export function mustCloseLedgers(
  { storageBytes, unclosedBytes }: { readonly storageBytes: number; readonly unclosedBytes: number },
  limitBytes: number,
  brokerCount: number,
): boolean {
  if (unclosedBytes === 0 || storageBytes < TIGHT_PART * limitBytes) return false;
  return storageBytes >= limitBytes || unclosedBytes >= (UNCLOSED_PART * limitBytes) / brokerCount;
}
