/** What an entry or an id is counted as, beside its bytes. Both ends of a call must agree on it. */
export const ITEM_OVERHEAD_BYTES = 128;
