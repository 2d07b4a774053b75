import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { get, type IncomingMessage } from 'node:http';
import { get as getOverTls } from 'node:https';
import { join } from 'node:path';
import { Daemon } from '@geminga/metadata/testing';

const READYZ_TIMEOUT_MS = 2000;

/** What all processes of a cluster share. */
export interface Site {
  /** The built `geminga` command. */
  readonly script: string;
  readonly directory: string;
  readonly host: string;
  readonly metadataArgs: readonly string[];
}

/** A broker or a bookie, through all its runs. Its addresses are known once `start` has resolved. */
export abstract class ClusterNode {
  readonly logFile: string;
  private daemon: Daemon | undefined;
  /** The fields of its latest log line "ready". */
  private facts: Record<string, unknown> | undefined;

  constructor(
    readonly name: string,
    protected readonly site: Site,
    /** Further flags, for its next start. */
    public args: readonly string[],
    /** A command that runs the words after it in its own process, as `env` does. */
    private readonly launcher: readonly string[] = [],
  ) {
    this.logFile = join(site.directory, `${name}.log`);
  }

  /** As the cluster knows it. */
  get id(): string {
    return this.fact('id');
  }

  get httpUrl(): string {
    return this.fact('httpUrl');
  }

  get pid(): number {
    return this.run.pid;
  }

  get isRunning(): boolean {
    return this.daemon?.isRunning ?? false;
  }

  /** What its latest run has printed. */
  get output(): string {
    return this.run.output;
  }

  /** The exit code of its latest run, or null if a signal ends that. */
  get ended(): Promise<number | null> {
    return this.run.ended;
  }

  /** Starts it, on the ports that it had before, and waits for /readyz. It must log at info or below. */
  async start(): Promise<void> {
    if (this.isRunning) throw new Error(`${this.name} is running already`);
    const { script, host, metadataArgs } = this.site;
    const args = [...this.command(), ...metadataArgs, `--bind=${host}`, ...this.args];
    const [program = process.execPath, ...words] = [...this.launcher, process.execPath, script, ...args];
    const daemon = new Daemon(this.name, [program, ...words], this.logFile);
    this.daemon = daemon;
    this.facts = await daemon.until(() => readyLineIn(daemon.output));
    await daemon.until(() => answersReady(this.httpUrl));
  }

  /** SIGTERM. Resolves to the exit code. */
  async stop(): Promise<number | null> {
    return (await this.daemon?.stop()) ?? null;
  }

  /** SIGKILL. */
  async kill(): Promise<void> {
    await this.daemon?.kill();
  }

  /** SIGSTOP. */
  pause(): void {
    this.run.signal('SIGSTOP');
  }

  resume(): void {
    this.run.signal('SIGCONT');
  }

  /** `stop`, if it is still running, and `start`. */
  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  protected abstract command(): string[];

  protected fact(name: string): string {
    const value = this.facts?.[name];
    if (typeof value !== 'string') throw new Error(`${this.name} has not said what its ${name} is`);
    return value;
  }

  /** 0, which picks a free port, until it has run. */
  protected portIn(fact: string): string {
    return this.facts ? this.fact(fact).replace(/^.*:/, '') : '0';
  }

  private get run(): Daemon {
    if (!this.daemon) throw new Error(`${this.name} has not been started`);
    return this.daemon;
  }
}

export class LocalBroker extends ClusterNode {
  get pulsarUrl(): string {
    return this.fact('pulsarUrl');
  }

  get grpcAddress(): string {
    return this.fact('grpcAddress');
  }

  protected command(): string[] {
    return [
      'broker',
      `--pulsar-port=${this.portIn('pulsarUrl')}`,
      `--grpc-port=${this.portIn('grpcAddress')}`,
      `--http-port=${this.portIn('httpUrl')}`,
    ];
  }
}

export class LocalBookie extends ClusterNode {
  /** Where brokers reach it. */
  get address(): string {
    return this.fact('address');
  }

  get dataDir(): string {
    return join(this.site.directory, this.name);
  }

  /** Kills it, and deletes all that it stored. */
  async wipe(): Promise<void> {
    await this.kill();
    await rm(this.dataDir, { recursive: true, force: true });
  }

  protected command(): string[] {
    return [
      'bookie',
      `--data-dir=${this.dataDir}`,
      `--port=${this.portIn('address')}`,
      `--http-port=${this.portIn('httpUrl')}`,
    ];
  }
}

function readyLineIn(output: string): Record<string, unknown> | undefined {
  const line = /^\{.*"msg":"ready"\}$/m.exec(output)?.[0];
  return line === undefined ? undefined : (JSON.parse(line) as Record<string, unknown>);
}

async function answersReady(httpUrl: string): Promise<true | undefined> {
  try {
    const [url, signal] = [`${httpUrl}/readyz`, AbortSignal.timeout(READYZ_TIMEOUT_MS)];
    // Like the kubelet, it does not check the certificate: it sends nothing, and believes only the status.
    const request = url.startsWith('https:')
      ? getOverTls(url, { agent: false, signal, rejectUnauthorized: false })
      : get(url, { agent: false, signal });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    return response.resume().statusCode === 200 || undefined;
  } catch {
    return undefined;
  }
}
