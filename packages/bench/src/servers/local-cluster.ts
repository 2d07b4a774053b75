import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type EtcdOptions, type LocalEtcd, OWN_LOOPBACK, startEtcd } from '@geminga/metadata/testing';
import { type ClusterNode, LocalBookie, LocalBroker, type Site } from './cluster-node.ts';
import { ClusterSecurity } from './cluster-security.ts';

export { ClusterSecurity };
export type { ClusterNode, LocalBookie, LocalBroker };

/** Further flags: the same for all, or by a process's index. Of two with one name, the later counts. */
export type Args = readonly string[] | ((index: number) => readonly string[]);

export interface ClusterOptions {
  /** The built `geminga` command. */
  readonly script: string;
  /** 2 by default. */
  readonly brokers?: number;
  /** 3 by default. */
  readonly bookies?: number;
  readonly brokerArgs?: Args;
  readonly bookieArgs?: Args;
  /** Brokers and bookies are given whatever certificates and password this calls for. */
  readonly etcd?: Omit<EtcdOptions, 'host' | 'directory'>;
  /** TLS on every port, etcd with client certificates, and sign-in by token or certificate. See `access`. */
  readonly secured?: boolean;
  /** A loopback address. The default is one that this process has to itself. */
  readonly host?: string;
  /** For data and logs. It is kept, unlike the temporary one that is the default. */
  readonly directory?: string;
}

/** etcd, bookies and brokers, each in a process of its own on this machine. None outlives this process. */
export class LocalCluster {
  readonly brokers: LocalBroker[] = [];
  readonly bookies: LocalBookie[] = [];

  private constructor(
    readonly etcd: LocalEtcd,
    readonly security: ClusterSecurity | undefined,
    private readonly site: Site,
    private readonly options: ClusterOptions,
  ) {}

  /** Resolves when every process is ready. If one fails to start, the others are ended. */
  static async start(options: ClusterOptions): Promise<LocalCluster> {
    const { script, host = OWN_LOOPBACK, bookies = 3, brokers = 2 } = options;
    const directory =
      options.directory ?? (await mkdtemp(join(await realpath(tmpdir()), 'geminga-cluster-')));
    let cluster: LocalCluster | undefined;
    try {
      const security = options.secured ? await ClusterSecurity.make(directory, host) : undefined;
      const etcd = await startEtcd({ tls: security !== undefined, ...options.etcd, host, directory });
      const metadataArgs = await metadataArgsFor(etcd, options, directory);
      const started = (cluster = new LocalCluster(
        etcd,
        security,
        { script, directory, host, metadataArgs },
        options,
      ));
      await Promise.all(Array.from({ length: bookies }, () => started.addBookie()));
      await Promise.all(Array.from({ length: brokers }, () => started.addBroker()));
      return started;
    } catch (error) {
      await cluster?.close();
      if (options.directory === undefined) await rm(directory, { recursive: true, force: true });
      throw error;
    }
  }

  get directory(): string {
    return this.site.directory;
  }

  /** A client's `url` that names every broker. */
  get grpcUrl(): string {
    return this.brokers.map(({ grpcAddress }) => grpcAddress).join(',');
  }

  /** What a client needs beside `url`, to do everything. */
  get access(): Partial<ClusterSecurity['access']> {
    return this.security?.access ?? {};
  }

  addBroker(args: readonly string[] = [], launcher?: readonly string[]): Promise<LocalBroker> {
    const index = this.brokers.length;
    const { tlsArgs = [], signInArgs = [] } = this.security ?? {};
    const allArgs = [...tlsArgs, ...signInArgs, ...argsAt(index, this.options.brokerArgs), ...args];
    return launch(this.brokers, new LocalBroker(`broker-${index + 1}`, this.site, allArgs, launcher));
  }

  addBookie(args: readonly string[] = []): Promise<LocalBookie> {
    const index = this.bookies.length;
    const allArgs = [...(this.security?.tlsArgs ?? []), ...argsAt(index, this.options.bookieArgs), ...args];
    return launch(this.bookies, new LocalBookie(`bookie-${index + 1}`, this.site, allArgs));
  }

  /** Stops the brokers while they still have bookies and etcd, and then those. Rejects if any stops badly. */
  async stop(): Promise<void> {
    const unclean: string[] = [];
    for (const tier of [this.brokers, this.bookies]) {
      const running = tier.filter((node) => node.isRunning);
      const codes = await Promise.all(running.map((node) => node.stop()));
      unclean.push(...running.filter((_, index) => codes[index] !== 0).map(({ name }) => name));
    }
    await Promise.all(this.etcd.members.map((member) => member.stop()));
    if (unclean.length > 0) {
      throw new Error(`${unclean.join(', ')} did not stop cleanly; the logs are in ${this.directory}`);
    }
  }

  /** Kills whatever still runs, and removes a temporary directory. */
  async close(): Promise<void> {
    await Promise.all([...this.brokers, ...this.bookies].map((node) => node.kill()));
    await this.etcd.stop();
    if (this.options.directory === undefined) await rm(this.directory, { recursive: true, force: true });
  }
}

async function launch<Node extends ClusterNode>(tier: Node[], node: Node): Promise<Node> {
  tier.push(node);
  await node.start();
  return node;
}

function argsAt(index: number, args: Args = []): readonly string[] {
  return typeof args === 'function' ? args(index) : args;
}

async function metadataArgsFor(
  { url, tls }: LocalEtcd,
  options: ClusterOptions,
  directory: string,
): Promise<string[]> {
  const args = [`--metadata=${url}`];
  if (tls) {
    args.push(
      `--metadata-ca-file=${tls.caFile}`,
      `--metadata-cert-file=${tls.certFile}`,
      `--metadata-key-file=${tls.keyFile}`,
    );
  }
  const auth = options.etcd?.auth;
  if (auth) {
    const passwordFile = join(directory, 'etcd-password');
    await writeFile(passwordFile, auth.password, { mode: 0o600 });
    args.push(`--metadata-user=${auth.user}`, `--metadata-password-file=${passwordFile}`);
  }
  return args;
}
