/* Fixed limits that both clients and servers know. docs/limits.md lists them, with what a client is told. */

/** Bookies that one ledger is spread over. A drain has to find that many which stay. */
export const ENSEMBLE_SIZE_MAX = 32;
