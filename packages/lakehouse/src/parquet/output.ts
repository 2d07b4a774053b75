import { GemingaError } from '@geminga/protocol';

const FILE_BYTES_MAX = 2 ** 31;
const STEP_BYTES = 2 ** 20;

/** A file in the making. It grows in place, in address space that costs nothing until it is written. */
export class Output {
  readonly #memory = new ArrayBuffer(0, { maxByteLength: FILE_BYTES_MAX });
  readonly #bytes = new Uint8Array(this.#memory);
  #byteCount = 0;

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

  /** Moves it to a plain buffer, since many APIs refuse a resizable one. Step by step, so as not to hold it twice. */
  take(): Buffer {
    const taken = Buffer.allocUnsafeSlow(this.#byteCount);
    for (let end = taken.length; end > 0; end -= STEP_BYTES) {
      const start = Math.max(0, end - STEP_BYTES);
      taken.set(this.#bytes.subarray(start, end), start);
      this.#memory.resize(start);
    }
    return taken;
  }
}
