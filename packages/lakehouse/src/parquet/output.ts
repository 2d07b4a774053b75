import { GemingaError } from '@geminga/protocol';

const FILE_BYTES_MAX = 2 ** 31;
const STEP_BYTES = 2 ** 20;
const SPARE_BYTES_MAX = 32 * 2 ** 20;

/** Left by the last file for the next. Faulting in fresh memory costs several times as much as filling it. */
let spare: ArrayBuffer | undefined;

/** A file in the making. It grows in place, in address space that costs nothing until it is written. */
export class Output {
  readonly #memory = spare ?? new ArrayBuffer(0, { maxByteLength: FILE_BYTES_MAX });
  readonly #bytes = new Uint8Array(this.#memory);
  #byteCount = 0;

  constructor() {
    spare = undefined;
  }

  get byteCount(): number {
    return this.#byteCount;
  }

  append(bytes: Uint8Array): void {
    const end = this.#byteCount + bytes.length;
    if (end > FILE_BYTES_MAX) throw new GemingaError('InvalidArgument', 'A Parquet file cannot exceed 2 GiB');
    if (end > this.#memory.byteLength)
      this.#memory.resize(Math.min(2 * end, end + STEP_BYTES, FILE_BYTES_MAX));
    this.#bytes.set(bytes, this.#byteCount);
    this.#byteCount = end;
  }

  truncate(byteCount: number): void {
    this.#byteCount = byteCount;
  }

  /**
   * The last call. It moves the bytes to a plain buffer, since many APIs refuse a resizable one, and does so step by
   * step, so as not to hold a large file twice.
   */
  take(): Buffer {
    const taken = Buffer.allocUnsafeSlow(this.#byteCount);
    for (let end = taken.length; end > 0; end -= STEP_BYTES) {
      const start = Math.max(0, end - STEP_BYTES);
      taken.set(this.#bytes.subarray(start, end), start);
      this.#memory.resize(Math.min(this.#memory.byteLength, Math.max(start, SPARE_BYTES_MAX)));
    }
    spare = this.#memory;
    return taken;
  }
}
