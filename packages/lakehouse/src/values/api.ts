import type { StoredMessage } from '@geminga/protocol/messages';
import type { Cell, TableSchema } from '../schema.ts';

/** How the messages of one version of a topic's schema become cells. */
export interface Binding {
  /** The table's schema with all that this version needs. It is the same object if that has it already. */
  readonly schema: TableSchema;
  /** The top-level columns that `decode` fills, as indexes into `schema.fields`. */
  readonly columns: readonly number[];
  /**
   * One cell for each of `columns`, which fits its type exactly. The cells stay right for every later schema of the
   * table. Throws a `GemingaError` for a message that does not fit, and takes time and memory in proportion to it.
   */
  decode(message: Pick<StoredMessage, 'value' | 'nullValue' | 'key' | 'binaryKey'>): readonly Cell[];
}
