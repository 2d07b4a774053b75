import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export interface ReadRequest {
  readonly format: 'iceberg' | 'delta' | 'hudi';
  /** The store's `url`. */
  readonly location: string;
  /** Needed for a location on S3. */
  readonly s3?: { endpoint: string; accessKeyId: string; secretAccessKey: string; region?: string };
  /** Iceberg: ask this REST catalog for the table, named by its namespace and name. */
  readonly catalog?: { uri: string; table: readonly string[]; properties?: Record<string, string> };
  /** Delta: the number of a log entry, to read the table as it was. */
  readonly version?: number;
  /** All must hold. A column can be `a.b`. Times are ISO text. With any list, Delta is read by SQL and not PyArrow. */
  readonly filter?: readonly (readonly [string, '=' | '<' | '<=' | '>' | '>=', string | number | boolean])[];
}

export interface ReadResult {
  /** By column, in order: `long`, `decimal(9, 2)`, `struct<a: int, b: list<string>>`, `map<string, date>`. */
  readonly types: Record<string, string>;
  /** In no order. Values are as `Cell`s are, but a struct is an object, a long a bigint, and bytes a `Buffer`. */
  readonly rows: Record<string, any>[];
  /** How many files the filter left, if the reader says. */
  readonly fileCount?: number;
}

export interface Readers {
  read(request: ReadRequest): Promise<ReadResult>;
  stop(): Promise<void>;
}

/** One Python process for any number of reads. `python` is the path that `describeWith('table-readers')` gives. */
export function startReaders(python: string): Readers {
  const child = spawn(python, [fileURLToPath(new URL('read_table.py', import.meta.url))], {
    // Nothing is inherited, so that no reader finds real credentials or a proxy.
    env: { AWS_EC2_METADATA_DISABLED: 'true', PYTHONUTF8: '1' },
  });
  let stderr = '';
  const note = (text: unknown) => (stderr = (stderr + String(text)).slice(-4000));
  child.stderr.on('data', note);
  child.stdin.on('error', note);
  child.on('error', note);
  const closed = new Promise((resolve) => child.on('close', resolve));
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async read(request) {
      if (request.location.startsWith('s3:') && !request.s3) throw new Error('S3 needs an explicit endpoint');
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const line = await answers.next();
      if (line.done) throw new Error(`The readers have ended: ${stderr}`);
      const answer = JSON.parse(line.value, revive);
      if (answer.error) throw new Error(answer.error);
      return answer;
    },
    async stop() {
      child.kill('SIGKILL');
      await closed;
    },
  };
}

function revive(_key: string, value: any): unknown {
  if (value?.$bigint !== undefined) return BigInt(value.$bigint);
  if (value?.$bytes !== undefined) return Buffer.from(value.$bytes, 'base64');
  return value?.$number === undefined ? value : Number(value.$number);
}
