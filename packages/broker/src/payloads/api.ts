import type { SchemaInfo } from '@geminga/protocol';
import type { BrowsedMessage } from '@geminga/protocol/admin';

/* The only work for which the broker's admin service opens payloads by tenants' schemas. All of it can cross to a thread. */

/** The place just before a message: its entry's offset, and its index in that. */
export interface Place {
  readonly offset: number;
  readonly index: number;
}

export interface PageEntry {
  readonly offset: number;
  readonly ledgerId: number;
  readonly entryId: number;
  readonly entry: Uint8Array;
}

export interface PageJob {
  readonly from: Place;
  readonly isBackwards: boolean;
  /** In the order in which the page goes through them. */
  readonly entries: readonly PageEntry[];
  readonly size: number;
  /** For each version that they name: its schema, or why that is not to be used. */
  readonly schemas: ReadonlyMap<number, SchemaInfo | string>;
}

export interface ShownPage {
  /** Oldest first. */
  readonly messages: readonly BrowsedMessage[];
  /** Its other end. */
  readonly to: Place;
}

export interface EncodeJob {
  readonly schema: SchemaInfo;
  readonly text: string;
}

export interface Encoded {
  readonly value: Uint8Array | null;
  readonly binaryKey?: Uint8Array | undefined;
}

/** Each rejects with a `GemingaError`, which is `Timeout` if the job took too much time or memory. */
export interface PayloadJobs {
  show(job: PageJob): Promise<ShownPage>;
  encode(job: EncodeJob): Promise<Encoded>;
}
