import type { AdminCalls } from '@geminga/client/admin';
import type { OpeningOptions } from '../formats/open.ts';
import type { Value } from './values.ts';

export type { Value };

export type Broker = Pick<
  AdminCalls,
  'getTopic' | 'getOffloadStatus' | 'readLog' | 'listSchemas' | 'getSchema'
>;

export interface QueryOptions extends OpeningOptions {
  readonly broker: Broker;
  /** An empty one for temporary files, which the caller removes. */
  readonly directory: string;
  /** No store is opened, and the brokers serve what the tables hold too. */
  readonly isFromBroker: boolean;
}

export interface QueryResult {
  /** No two are alike. */
  readonly columns: readonly string[];
  /** The rows, some at a time, as the query makes them. It need not be read to its end. */
  readonly batches: AsyncIterable<readonly (readonly Value[])[]>;
}

/** Each is a sum over the query's topics. */
export interface QueryStats {
  /** Of the result. */
  rows: number;
  /** What the stores gave of the tables' data files. */
  bytesRead: number;
  tableBytes: number;
  filesRead: number;
  tableFiles: number;
  /** What the brokers gave. */
  tailEntries: number;
  tailBytes: number;
}
