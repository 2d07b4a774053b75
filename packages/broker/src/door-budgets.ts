import { GemingaError } from '@geminga/protocol';
import { type Clock, memoryBytesMax, openFilesMax, SharedBudget } from '@geminga/runtime';

const MiB = 1024 * 1024;
/** Half of it must leave room for the largest request to finish. */
const BUFFERED_BYTES_MIN = 64 * MiB;
const BUFFERED_BYTES_MAX = 1024 * MiB;
const BUFFERED_SHARE = 1 / 8;
export const MEMORY_PER_CONNECTION = 64 * 1024;
export const MEMORY_PER_CALL = 32 * 1024;
/** The rest are for connections that have yet to sign in, for other members, and for files. */
const CONNECTIONS_PER_FILE = 0.7;

/** What the connections of all of a broker's doors may take together. */
export interface DoorBudgets {
  /** Received, and not yet handed on. */
  readonly input: SharedBudget;
  /** Not yet taken by the system, or held back by a client's flow control. */
  readonly output: SharedBudget;
  /** Of Pulsar and gRPC clients that have signed in. */
  readonly connections: Places;
  /** The gRPC calls of those. */
  readonly calls: Places;
}

export interface DoorLimits {
  readonly connectionsMax?: number | undefined;
  readonly callsMax?: number;
  /** Of input, and again of output. */
  readonly bufferedBytesMax?: number;
}

/** What is not given follows from the memory and the files that the process may use. */
export function doorBudgets(clock: Clock, limits: DoorLimits = {}, memory = memoryBytesMax()): DoorBudgets {
  const {
    connectionsMax = Math.floor(
      Math.min(memory / MEMORY_PER_CONNECTION, openFilesMax() * CONNECTIONS_PER_FILE),
    ),
    callsMax = Math.floor(memory / MEMORY_PER_CALL),
    bufferedBytesMax = Math.max(BUFFERED_BYTES_MIN, Math.min(BUFFERED_BYTES_MAX, memory * BUFFERED_SHARE)),
  } = limits;
  return {
    input: new SharedBudget(bufferedBytesMax, clock),
    output: new SharedBudget(bufferedBytesMax, clock),
    connections: new Places(connectionsMax, 'connections, which is all that --max-connections allows'),
    calls: new Places(callsMax, 'calls under way, which is all that its memory allows'),
  };
}

export class Places {
  /** Only its methods change these. */
  taken = 0;
  refusalCount = 0;

  constructor(
    readonly max: number,
    private readonly what: string,
  ) {}

  /** Throws if none is left. Another broker may have one, so the refusal is worth retrying. */
  take(): void {
    if (this.taken >= this.max) {
      this.refusalCount++;
      throw new GemingaError('Unavailable', `the broker has ${this.max} ${this.what}`);
    }
    this.taken++;
  }

  release(): void {
    this.taken--;
  }
}

export function inputEvicted(): GemingaError {
  return new GemingaError(
    'Unavailable',
    'the broker has no room for more of what clients are sending; try again',
  );
}

export function outputEvicted(): GemingaError {
  return new GemingaError(
    'Unavailable',
    'the client does not take what it is sent, and others need the room',
  );
}
