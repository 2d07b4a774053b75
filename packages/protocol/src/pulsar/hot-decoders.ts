import type { BatchMask } from '../batch-mask.ts';
import { GemingaError } from '../errors.ts';
import { BATCH_MESSAGES_MAX, MASK_BYTES_MAX, REQUEST_PARTS_MAX } from '../limits.ts';
import { LENGTH_DELIMITED, ProtoReader, tag, type Uint64, VARINT } from '../proto-reader.ts';
import { tooManyParts } from '../request-parts.ts';
import type { Commands } from './command-types.ts';
import type { Frame } from './frame-reader.ts';

/* The commands that clients send for each message, or for every few. */

export const SEND = 6;
export const ACK = 10;
export const FLOW = 11;

const SEND_PRODUCER_ID = tag(1, VARINT);
const SEND_SEQUENCE_ID = tag(2, VARINT);
const SEND_HIGHEST_SEQUENCE_ID = tag(6, VARINT);

const ACK_CONSUMER_ID = tag(1, VARINT);
const ACK_TYPE = tag(2, VARINT);
const ACK_MESSAGE_ID = tag(3, LENGTH_DELIMITED);
const ACK_VALIDATION_ERROR = tag(4, VARINT);
const ACK_TXNID_LEAST_BITS = tag(6, VARINT);
const ACK_TXNID_MOST_BITS = tag(7, VARINT);
const ACK_REQUEST_ID = tag(8, VARINT);

const FLOW_CONSUMER_ID = tag(1, VARINT);
const FLOW_PERMITS = tag(2, VARINT);

const ID_LEDGER = tag(1, VARINT);
const ID_ENTRY = tag(2, VARINT);
const ID_ACK_SET = tag(5, VARINT);
const ID_ACK_SET_PACKED = tag(5, LENGTH_DELIMITED);

export interface Send {
  readonly producerId: Uint64;
  readonly sequenceId: Uint64;
  readonly highestSequenceId: Uint64;
}

/** Consecutive entries of one ledger. */
export interface AckedRun {
  readonly ledgerId: number;
  readonly entryId: number;
  count: number;
  /** Undefined when the entries are acknowledged whole. Otherwise there is one. */
  readonly unacked: BatchMask | undefined;
}

export interface Ack {
  consumerId: Uint64;
  cumulative: boolean;
  readonly runs: AckedRun[];
  /** The client could not open these entries, and is discarding them. */
  unreadable: boolean;
  transactional: boolean;
  /** Present when the client wants a receipt. */
  requestId: Uint64 | undefined;
}

export function decodeSend(frame: Frame): Send {
  let producerId: Uint64 | undefined;
  let sequenceId: Uint64 | undefined;
  let highestSequenceId: Uint64 = 0;
  for (const reader = commandReader(frame); !reader.done;) {
    const field = reader.uint();
    if (field === SEND_PRODUCER_ID) producerId = reader.uint64();
    else if (field === SEND_SEQUENCE_ID) sequenceId = reader.uint64();
    else if (field === SEND_HIGHEST_SEQUENCE_ID) highestSequenceId = reader.uint64();
    else reader.skip(field);
  }
  if (producerId === undefined || sequenceId === undefined) {
    throw new GemingaError('Malformed', 'a SEND lacks its producer id or sequence id');
  }
  return { producerId, sequenceId, highestSequenceId };
}

export function decodeAck(frame: Frame): Ack {
  const ack: Ack = {
    consumerId: -1,
    cumulative: false,
    runs: [],
    unreadable: false,
    transactional: false,
    requestId: undefined,
  };
  let maskBytes = 0;
  for (const reader = commandReader(frame); !reader.done;) {
    const field = reader.uint();
    if (field === ACK_MESSAGE_ID) {
      maskBytes += addAckedId(ack.runs, reader.embedded());
      if (ack.runs.length > REQUEST_PARTS_MAX) throw tooManyParts(REQUEST_PARTS_MAX);
      if (maskBytes > MASK_BYTES_MAX)
        throw new GemingaError('InvalidArgument', `the ack sets add up to more than ${MASK_BYTES_MAX} bytes`);
    } else if (field === ACK_CONSUMER_ID) ack.consumerId = reader.uint64();
    else if (field === ACK_TYPE) ack.cumulative = reader.uint() === 1;
    else if (field === ACK_REQUEST_ID) ack.requestId = reader.uint64();
    else reader.skip(field);
    ack.unreadable ||= field === ACK_VALIDATION_ERROR;
    ack.transactional ||= field === ACK_TXNID_LEAST_BITS || field === ACK_TXNID_MOST_BITS;
  }
  if (ack.consumerId === -1) throw new GemingaError('Malformed', 'an ACK lacks its consumer id');
  return ack;
}

export function decodeFlow(frame: Frame): Commands['flow'] {
  let consumerId: Uint64 | undefined;
  let permits: number | undefined;
  for (const reader = commandReader(frame); !reader.done;) {
    const field = reader.uint();
    if (field === FLOW_CONSUMER_ID) consumerId = reader.uint64();
    else if (field === FLOW_PERMITS) permits = uint32Of(reader.uint64());
    else reader.skip(field);
  }
  if (consumerId === undefined || permits === undefined)
    throw new GemingaError('Malformed', 'a FLOW lacks its consumer id or permits');
  return { consumerId, permits };
}

function uint32Of(value: Uint64): number {
  return typeof value === 'bigint' ? Number(BigInt.asUintN(32, value)) : value >>> 0;
}

/** Returns the bytes of its mask. */
function addAckedId(runs: AckedRun[], reader: ProtoReader): number {
  let ledgerId = -1;
  let entryId = -1;
  let words: Uint64[] | undefined;
  while (!reader.done) {
    const field = reader.uint();
    if (field === ID_LEDGER) ledgerId = idOf(reader.uint());
    else if (field === ID_ENTRY) entryId = idOf(reader.uint());
    else if (field === ID_ACK_SET) addWord((words ??= []), reader);
    else if (field !== ID_ACK_SET_PACKED) reader.skip(field);
    else for (const packed = reader.embedded(); !packed.done;) addWord((words ??= []), packed);
  }
  const run = runs.at(-1);
  const continues = run?.ledgerId === ledgerId && run.entryId + run.count === entryId;
  if (continues && !run.unacked && !words && Number.isSafeInteger(entryId + 1)) run.count++;
  else runs.push({ ledgerId, entryId, count: 1, unacked: words && maskOf(words) });
  return 8 * (words?.length ?? 0);
}

function addWord(words: Uint64[], reader: ProtoReader): void {
  checkWordCount(words.push(reader.uint64()));
}

function checkWordCount(count: number): void {
  if (count > BATCH_MESSAGES_MAX / 64)
    throw new GemingaError(
      'Malformed',
      `an ack set is longer than any batch, of up to ${BATCH_MESSAGES_MAX} messages`,
    );
}

/** The field is unsigned, yet clients send -1 in it for the place before a ledger's first entry. */
function idOf(unsigned: number): number {
  return unsigned > 2 ** 63 ? -1 : unsigned;
}

/** An ack set's words as bytes. */
export function maskOf(words: readonly Uint64[]): BatchMask {
  checkWordCount(words.length);
  const mask = Buffer.alloc(words.length * 8);
  words.forEach((word, index) => {
    if (typeof word === 'bigint') mask.writeBigUInt64LE(word, index * 8);
    else mask.writeUInt32LE(word / 2 ** 32, mask.writeUInt32LE(word >>> 0, index * 8));
  });
  return mask;
}

function commandReader({ bytes, commandStart, commandEnd }: Frame): ProtoReader {
  return new ProtoReader(bytes, commandStart, commandEnd);
}
