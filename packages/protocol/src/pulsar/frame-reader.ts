import { ENTRY_BYTES_MAX } from '../entry.ts';
import { GemingaError } from '../errors.ts';
import { LENGTH_DELIMITED, ProtoReader, tag, VARINT } from '../proto-reader.ts';

/*
 *   u32 length of the rest | u32 length of the envelope | envelope | for SEND and MESSAGE, an entry
 */
const LENGTH_BYTES = 4;
export const FRAME_BYTES_MAX = ENTRY_BYTES_MAX + 2048;
const TYPE = tag(1, VARINT);

/** Ranges within `bytes`, which are reused once the frame has been handled. */
export interface Frame {
  readonly type: number;
  readonly bytes: Buffer;
  readonly commandStart: number;
  readonly commandEnd: number;
  readonly entryStart: number;
  readonly end: number;
}

/** What is being filled from several chunks: first a frame's length, then the rest of it. */
interface Unfinished {
  readonly isLength: boolean;
  readonly length: number;
  /** Shorter than `length`, if it grows as the frame arrives. */
  bytes: Buffer;
  filled: number;
}

/** Where such a frame is put together. */
interface FrameBuffers {
  take(bytes: number): Buffer;
  give(buffer: Buffer): void;
}

const UNPOOLED: FrameBuffers = { take: (bytes) => Buffer.allocUnsafe(bytes), give: () => undefined };

const FIRST_PIECE_BYTES = 4096;

/** Cuts a byte stream into frames. Only a frame that spans chunks is copied, and only once if there is room. */
export class FrameReader {
  private frameBytesMax = FRAME_BYTES_MAX;
  private partial: Unfinished | undefined;
  private onBytes: ((bytes: Buffer) => void) | undefined;

  constructor(
    private readonly onFrame: (frame: Frame) => void,
    private readonly buffers: FrameBuffers = UNPOOLED,
    /** Whether a frame gets all its memory when its length is known. Otherwise a claim alone costs nothing. */
    private readonly mayReserve: (bytes: number) => boolean = () => true,
  ) {}

  /** The memory that an unfinished frame has. A pool may have given it more than it asked for. */
  get heldBytes(): number {
    const bytes = this.partial?.bytes;
    return !bytes ? 0 : bytes.length > FIRST_PIECE_BYTES ? bytes.buffer.byteLength : bytes.length;
  }

  /** Lets go of an unfinished frame. The stream cannot be read on. */
  discard(): void {
    this.partial = undefined;
    this.onBytes = () => undefined;
  }

  /** Throws on a malformed frame, after which the stream cannot be read on. */
  push(chunk: Buffer): void {
    let at = 0;
    while (at < chunk.length && !this.onBytes)
      at = this.partial ? this.fill(this.partial, chunk, at) : this.cut(chunk, at);
    if (at < chunk.length) this.onBytes?.(chunk.subarray(at));
  }

  /** Call it while a frame is handled. All that follows that frame goes to `onBytes`, uncut and uncopied. */
  divert(onBytes: (bytes: Buffer) => void): void {
    this.onBytes = onBytes;
  }

  /** For the frames that have yet to begin. Without a number, the protocol's own limit applies again. */
  limitFrames(bytesMax = FRAME_BYTES_MAX): void {
    this.frameBytesMax = bytesMax;
  }

  private cut(chunk: Buffer, at: number): number {
    if (chunk.length - at < LENGTH_BYTES) {
      this.partial = {
        isLength: true,
        length: LENGTH_BYTES,
        bytes: Buffer.allocUnsafe(LENGTH_BYTES),
        filled: 0,
      };
      return at;
    }
    const length = frameLength(chunk, at, this.frameBytesMax);
    const start = at + LENGTH_BYTES;
    if (start + length > chunk.length) {
      this.partial = this.begin(length);
      return start;
    }
    this.onFrame(parseFrame(chunk, start, start + length));
    return start + length;
  }

  private begin(length: number): Unfinished {
    const isWhole = length <= FIRST_PIECE_BYTES || this.mayReserve(length);
    return {
      isLength: false,
      length,
      bytes: this.buffers.take(isWhole ? length : FIRST_PIECE_BYTES),
      filled: 0,
    };
  }

  private grow(partial: Unfinished, bytesMin: number): void {
    const { bytes, length, filled } = partial;
    partial.bytes = this.buffers.take(Math.min(length, 2 ** Math.ceil(Math.log2(bytesMin))));
    bytes.copy(partial.bytes, 0, 0, filled);
    this.buffers.give(bytes);
  }

  private fill(partial: Unfinished, chunk: Buffer, at: number): number {
    const wanted = Math.min(partial.length, partial.filled + chunk.length - at);
    if (wanted > partial.bytes.length) this.grow(partial, wanted);
    const copied = chunk.copy(partial.bytes, partial.filled, at);
    partial.filled += copied;
    if (partial.filled < partial.length) return at + copied;

    this.partial = partial.isLength
      ? this.begin(frameLength(partial.bytes, 0, this.frameBytesMax))
      : undefined;
    if (!partial.isLength) {
      this.onFrame(parseFrame(partial.bytes, 0, partial.bytes.length));
      this.buffers.give(partial.bytes);
    }
    return at + copied;
  }
}

function frameLength(bytes: Buffer, at: number, bytesMax: number): number {
  const length = bytes.readUInt32BE(at);
  if (length <= LENGTH_BYTES || length > bytesMax) {
    throw new GemingaError('Malformed', `a frame claims ${length} bytes, and the limit is ${bytesMax}`);
  }
  return length;
}

function parseFrame(bytes: Buffer, start: number, end: number): Frame {
  const entryStart = start + LENGTH_BYTES + bytes.readUInt32BE(start);
  if (entryStart > end) throw new GemingaError('Malformed', 'a command is longer than its frame');

  let type = -1;
  let commandField = -1;
  let commandStart = entryStart;
  let commandEnd = entryStart;
  for (const envelope = new ProtoReader(bytes, start + LENGTH_BYTES, entryStart); !envelope.done;) {
    const field = envelope.uint();
    if (field === TYPE) {
      type = envelope.uint();
    } else if ((field & 7) === LENGTH_DELIMITED) {
      commandField = field >> 3;
      commandEnd = envelope.fieldEnd();
      commandStart = envelope.position;
      envelope.position = commandEnd;
    } else {
      envelope.skip(field);
    }
  }
  if (type === -1 || (commandField !== -1 && commandField !== type)) {
    throw new GemingaError('Malformed', 'a frame does not hold the command that its type names');
  }
  return { type, bytes, commandStart, commandEnd, entryStart, end };
}
