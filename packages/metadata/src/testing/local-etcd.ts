import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { EtcdAuth } from '../etcd/member.ts';
import { type Certificates, makeCertificates } from './certificates.ts';
import { Daemon } from './daemon.ts';
import { EtcdAdmin } from './etcd-admin.ts';
import { freePorts, OWN_LOOPBACK } from './loopback.ts';

const PROBE_TIMEOUT_MS = 2000;
const STOP_PATIENCE_MS = 10_000;

export interface EtcdOptions {
  readonly members?: number;
  readonly host?: string;
  /** Serves TLS with certificates made for the occasion, and demands one of each client. */
  readonly tls?: boolean;
  /** Turns authentication on, with this user, who may use the default prefix. Needs a new directory. */
  readonly auth?: EtcdAuth;
  /** Kept by `stop`, unlike the temporary one that is the default. A single member can start from it again. */
  readonly directory?: string;
  /** Further flags of etcd. */
  readonly args?: readonly string[];
}

export interface LocalEtcd {
  /** With every member, and no prefix. */
  readonly url: string;
  readonly members: readonly EtcdMember[];
  readonly tls: Certificates | undefined;
  /** Forgets all history before the current revision. */
  compact(): Promise<void>;
  stop(): Promise<void>;
}

export class EtcdMember {
  private daemon: Daemon;

  constructor(
    readonly endpoint: string,
    private readonly launch: () => Daemon,
    private readonly admin: EtcdAdmin,
  ) {
    this.daemon = launch();
  }

  get pid(): number {
    return this.daemon.pid;
  }

  get isRunning(): boolean {
    return this.daemon.isRunning;
  }

  /** Waits until it serves, for which it needs a quorum. */
  async ready(): Promise<void> {
    await this.daemon.until(() =>
      this.admin.revision(this.endpoint, PROBE_TIMEOUT_MS).catch(() => undefined),
    );
  }

  async stop(): Promise<void> {
    await this.daemon.stop(STOP_PATIENCE_MS);
  }

  kill(): Promise<void> {
    return this.daemon.kill();
  }

  pause(): void {
    this.daemon.signal('SIGSTOP');
  }

  resume(): void {
    this.daemon.signal('SIGCONT');
  }

  /** Starts again on the same ports and data, after `kill` if it is still running. */
  async restart(): Promise<void> {
    await this.kill();
    this.daemon = this.launch();
    await this.ready();
  }
}

/** The etcd on PATH, or else the one that `node scripts/tools.js etcd` installed. */
export function findEtcd(): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter);
  for (let at = fileURLToPath(import.meta.url); at !== dirname(at); at = dirname(at)) {
    directories.push(join(dirname(at), '.tools/etcd/bin'));
  }
  return directories.map((directory) => join(directory, 'etcd')).find((path) => existsSync(path));
}

/** Starts etcd on free loopback ports. */
export async function startEtcd(options: EtcdOptions = {}): Promise<LocalEtcd> {
  const { members: count = 1, host = OWN_LOOPBACK, auth, args = [] } = options;
  const program = findEtcd();
  if (program === undefined) throw new Error('etcd is not installed: run `node scripts/tools.js etcd`');
  const directory = options.directory ?? (await mkdtemp(join(tmpdir(), 'geminga-etcd-')));
  await mkdir(directory, { recursive: true });
  const tls = options.tls ? await makeCertificates(join(directory, 'tls'), host) : undefined;
  const admin = new EtcdAdmin(tls);

  const ports = await freePorts(host, 2 * count);
  const plans = Array.from({ length: count }, (_, index) => ({
    name: `etcd-${index + 1}`,
    endpoint: `${host}:${String(ports[index])}`,
    peerUrl: `http://${host}:${String(ports[count + index])}`,
  }));
  const members = plans.map(({ name, endpoint, peerUrl }) => {
    const clientUrl = `${tls ? 'https' : 'http'}://${endpoint}`;
    const flags = [
      `--name=${name}`,
      `--data-dir=${join(directory, name)}`,
      `--listen-client-urls=${clientUrl}`,
      `--advertise-client-urls=${clientUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=${plans.map((plan) => `${plan.name}=${plan.peerUrl}`).join(',')}`,
      // A lone member would wait out an election timeout before it votes for itself.
      ...(count === 1 ? ['--heartbeat-interval=20', '--election-timeout=100'] : []),
      ...(tls ? tlsFlags(tls) : []),
      ...(auth ? ['--bcrypt-cost=4'] : []),
    ];
    const launch = (): Daemon =>
      new Daemon(name, [program, ...flags, ...args], join(directory, `${name}.log`));
    return new EtcdMember(endpoint, launch, admin);
  });

  const running = (): string => members.find((member) => member.isRunning)?.endpoint ?? '';
  // etcd syncs all that it confirms, so it needs no warning.
  const stop = async (): Promise<void> => {
    await Promise.all(members.map((member) => member.kill()));
    if (options.directory === undefined) await rm(directory, { recursive: true, force: true });
  };
  try {
    await Promise.all(members.map((member) => member.ready()));
    if (auth) await admin.enableAuth(running(), auth);
  } catch (error) {
    await stop();
    throw error;
  }
  const url = `${tls ? 'etcds' : 'etcd'}://${members.map(({ endpoint }) => endpoint).join(',')}`;
  return { url, members, tls, compact: () => admin.compact(running()), stop };
}

function tlsFlags({ caFile, certFile, keyFile }: Certificates): string[] {
  return [
    `--trusted-ca-file=${caFile}`,
    `--cert-file=${certFile}`,
    `--key-file=${keyFile}`,
    '--client-cert-auth',
  ];
}
