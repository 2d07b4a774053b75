import { type ErrorCode, GemingaError } from '@geminga/protocol';

type Note =
  | { readonly id: number; readonly method: string; readonly args: readonly unknown[] }
  | { readonly id: number; readonly result: unknown }
  | { readonly id: number; readonly code: ErrorCode; readonly message: string };

interface Port {
  postMessage(note: Note, transfer?: readonly ArrayBuffer[]): void;
  on(event: 'message', listener: (note: Note) => void): unknown;
}

type Methods = Record<string, (...args: readonly unknown[]) => Promise<unknown>>;

/** One end of calls that go both ways between two threads. Arguments and results are copied. */
export class Calls<Remote extends object> {
  readonly remote = new Proxy({} as Remote, {
    get:
      (_, method: string) =>
      (...args: unknown[]) =>
        this.call(method, args),
  });
  private readonly pending = new Map<
    number,
    { resolve(result: unknown): void; reject(error: Error): void }
  >();
  private nextId = 0;
  private failure: GemingaError | undefined;

  /** `givesBytesAway` says that nothing else uses the bytes of a local result, which are then moved instead. */
  constructor(
    private readonly port: Port,
    private readonly local: () => object,
    private readonly givesBytesAway = false,
  ) {
    port.on('message', (note) => this.receive(note));
  }

  get isIdle(): boolean {
    return this.pending.size === 0;
  }

  /** The other end is gone. */
  fail(reason: GemingaError): void {
    this.failure ??= reason;
    for (const caller of this.pending.values()) caller.reject(this.failure);
    this.pending.clear();
  }

  private call(method: string, args: readonly unknown[]): Promise<unknown> {
    if (this.failure) return Promise.reject(this.failure);
    const id = this.nextId++;
    return new Promise((resolve, reject) => {
      this.port.postMessage({ id, method, args });
      this.pending.set(id, { resolve, reject });
    });
  }

  private receive(note: Note): void {
    if ('method' in note) return void this.answer(note.id, note.method, note.args);
    const caller = this.pending.get(note.id);
    this.pending.delete(note.id);
    if ('result' in note) caller?.resolve(withBuffer(note.result));
    else caller?.reject(new GemingaError(note.code, note.message));
  }

  private async answer(id: number, method: string, args: readonly unknown[]): Promise<void> {
    try {
      const result = await (this.local() as Methods)[method]?.(...args);
      const bytes = this.givesBytesAway ? bytesIn(result) : undefined;
      // A smaller view is of Node's shared pool.
      const isWhole = bytes !== undefined && bytes.length > 0 && bytes.length === bytes.buffer.byteLength;
      this.port.postMessage({ id, result }, isWhole ? [bytes.buffer as ArrayBuffer] : []);
    } catch (error) {
      const { code, message } = GemingaError.from(error);
      this.port.postMessage({ id, code, message });
    }
  }
}

/** Our results have theirs in the field `bytes`. */
function bytesIn(result: unknown): Uint8Array | undefined {
  const bytes = (result as { bytes?: unknown } | undefined)?.bytes;
  return bytes instanceof Uint8Array ? bytes : undefined;
}

/** A `Buffer` arrives as a plain `Uint8Array`. */
function withBuffer(result: unknown): unknown {
  const bytes = bytesIn(result);
  return bytes
    ? { ...(result as object), bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) }
    : result;
}
