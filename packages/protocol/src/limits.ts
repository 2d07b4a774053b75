/* Fixed limits that both clients and servers know. docs/limits.md lists them, with what a client is told. */

/** Of an entry, or of one message in a batch: keys, properties and all else beside the value. */
export const METADATA_BYTES_MAX = 1024 * 1024;
/** A key or an ordering key, as it is stored: a binary key in base64. */
export const KEY_BYTES_MAX = 64 * 1024;
/** A producer's name, a schema version or the like. All the messages of a batch repeat it. */
export const LABEL_BYTES_MAX = 512;
export const REPLICATE_TO_MAX = 32;
/** Of a message, a producer, a consumer, a subscription or a schema. */
export const PROPERTIES_MAX = 1000;
/** Of a producer, a consumer or a subscription, as JSON. */
export const ATTACHED_PROPERTIES_BYTES_MAX = 16 * 1024;
/** Bounds what one entry can cost in permits, in acknowledgement bits and in a consumer's memory. */
export const BATCH_MESSAGES_MAX = 128 * 1024;
/** Pulsar's clients limit only the compressed size, so this is well above the limit of a message. */
export const UNCOMPRESSED_BYTES_MAX = 32 * 1024 * 1024;
/** The largest value that is cut into chunks or put together from them. */
export const CHUNKED_BYTES_MAX = 128 * 1024 * 1024;
export const CHUNKS_MAX = 64 * 1024;
/** Messages, properties, entries and ids together, in a request that carries messages or acknowledgements. */
export const REQUEST_PARTS_MAX = 500_000;
/** The same in any other Pulsar command, and in an admin request. They cost more to decode. */
export const COMMAND_PARTS_MAX = 100_000;
/** The masks of partly acknowledged batches, in one request and in one subscription. */
export const MASK_BYTES_MAX = 16 * 1024 * 1024;

/** Bookies that one ledger is spread over. */
export const ENSEMBLE_SIZE_MAX = 32;
