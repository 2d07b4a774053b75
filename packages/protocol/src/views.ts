type ViewConstructor = new (memory: ArrayBufferLike, offset: number, length: number) => Buffer;

/** What `Buffer`'s own methods make their results with. */
const View = (Buffer as unknown as { [Symbol.species]: ViewConstructor })[Symbol.species];

/** Makes many views of one buffer. Most of what `subarray` costs is to look up the memory behind it, each time. */
export class Views {
  private readonly memory: ArrayBufferLike;
  private readonly offset: number;

  constructor(readonly bytes: Buffer) {
    this.memory = bytes.buffer;
    this.offset = bytes.byteOffset;
  }

  /** The caller has checked that the range lies within the buffer. */
  of(start: number, end: number): Buffer {
    return new View(this.memory, this.offset + start, end - start);
  }
}
