import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import { type Diagnosis, networkReason, Requests } from './requests.ts';
import { silenceMsIn } from './settings.ts';

const DENIALS = ['AccessControlException', 'AuthorizationException', 'InvalidToken', 'SecurityException'];
const TEMPORARY_REDIRECT = 307;

export interface Call {
  readonly method: 'GET' | 'PUT' | 'DELETE';
  /** Absolute, and not escaped. */
  readonly path: string;
  readonly query: Record<string, string>;
  readonly body?: Uint8Array;
}

export type Send = (call: Call) => Promise<Buffer>;

/** Named after the Java exception, if the server gave one. */
class RemoteError extends Error {
  constructor(
    readonly status: number,
    body: Buffer,
  ) {
    const { exception = `HTTP status ${status}`, message = 'no details' } = remoteExceptionIn(body);
    super(message.split('\n')[0]);
    this.name = exception;
  }
}

/** Hadoop's REST API on one NameNode, and on the DataNodes to which that redirects. */
export class WebHdfsClient {
  private readonly requests = new Requests(diagnose);
  private readonly agent = new Agent({ keepAlive: true });
  private readonly identity: Record<string, string> = {};
  private readonly silenceMs: number;

  constructor(
    readonly authority: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.silenceMs = silenceMsIn(env);
    if (env.GEMINGA_HDFS_DELEGATION_TOKEN) this.identity.delegation = env.GEMINGA_HDFS_DELEGATION_TOKEN;
    else if (env.HADOOP_USER_NAME) this.identity['user.name'] = env.HADOOP_USER_NAME;
  }

  /** `calls` is repeated as a whole after a passing failure. */
  run<T>(verb: string, path: string, calls: (send: Send) => Promise<T>): Promise<T> {
    return this.requests.run(`${verb} webhdfs://${this.authority}${path}`, (signal) =>
      calls((call) => this.send(call, signal)),
    );
  }

  private async send({ method, path, query, body }: Call, signal: AbortSignal): Promise<Buffer> {
    const escaped = path.split('/').map(encodeURIComponent).join('/');
    const search = new URLSearchParams({ ...query, ...this.identity }).toString();
    const url = `http://${this.authority}/webhdfs/v1${escaped}?${search}`;
    let [response, bytes] = await this.exchange(method, url, undefined, signal);
    if (response.statusCode === TEMPORARY_REDIRECT && response.headers.location) {
      [response, bytes] = await this.exchange(method, response.headers.location, body, signal);
    } else if (body && response.statusCode !== undefined && response.statusCode < 300) {
      throw new Error('the server named no DataNode to take the bytes');
    }
    const { statusCode = 0 } = response;
    if (statusCode >= 300) throw new RemoteError(statusCode, bytes);
    return bytes;
  }

  private async exchange(
    method: string,
    url: string,
    body: Uint8Array | undefined,
    signal: AbortSignal,
  ): Promise<[IncomingMessage, Buffer]> {
    const headers = body && { 'content-type': 'application/octet-stream' };
    const outgoing = request(url, { method, headers, signal, agent: this.agent, timeout: this.silenceMs });
    const failed = new Promise<never>((_, reject) => outgoing.on('error', reject));
    outgoing.on('timeout', () =>
      outgoing.destroy(new Error(`timed out after ${this.silenceMs} ms of silence`)),
    );
    const answered = once(outgoing.end(body), 'response') as Promise<[IncomingMessage]>;
    const [response] = await Promise.race([failed, answered]);
    return [response, Buffer.concat(await Promise.race([failed, response.toArray() as Promise<Buffer[]>]))];
  }
}

/** For a `catch`: these Java exceptions become undefined. */
export function ignoring(...names: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!names.includes((error as Error).name)) throw error;
  };
}

function remoteExceptionIn(body: Buffer): { exception?: string; message?: string } {
  try {
    const { RemoteException } = JSON.parse(body.toString()) as {
      RemoteException: Record<string, string | null>;
    };
    return {
      exception: RemoteException.exception ?? undefined,
      message: RemoteException.message ?? undefined,
    };
  } catch {
    return {};
  }
}

function diagnose(error: Error): Diagnosis {
  if (!(error instanceof RemoteError)) return { code: 'Unavailable', reason: networkReason(error) };
  const said = `${error.name}: ${error.message}`;
  if (error.name === 'FileNotFoundException') return { code: 'NotFound', reason: 'it does not exist' };
  if (error.status === 401 || DENIALS.includes(error.name) || error.message.includes('Permission denied')) {
    return { code: 'PermissionDenied', reason: `access is denied (${said})` };
  }
  const isOurFault =
    error.status === 400 || error.status === 404 || error.name === 'ParentNotDirectoryException';
  return { code: isOurFault ? 'InvalidArgument' : 'Unavailable', reason: said };
}
