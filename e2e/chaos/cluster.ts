import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Daemon, findEtcd } from '@geminga/metadata/testing';
import type { Recorder } from './history.ts';
import { addressOf, buildNetwork, enter } from './network.ts';
import { BOOKIES, BROKERS, ETCDS } from './schedule.ts';
import { run } from './shell.ts';
import { Volume } from './volume.ts';

const urlsOf = (hosts: string[], port: number) => hosts.map((host) => `${addressOf(host)}:${port}`).join();
export const GRPC_URL = urlsOf(BROKERS, 6660);
export const PULSAR_URL = `pulsar://${urlsOf(BROKERS, 6650)}`;

/** Small and quick, so that ledgers roll over and are repaired many times in a run. */
const BROKER_FLAGS = ['--ledger-size=128Ki', '--repair-delay=6s', '--keep-alive-interval=2s'];
const BOOKIE_FLAGS = ['--journal-size=128Mi', '--scrub-interval=20s'];

/** A process through all its runs. One that ends by itself is reported, and started again. */
export class Server {
  private daemon: Daemon | undefined;

  constructor(
    readonly name: string,
    private readonly command: readonly string[],
    private readonly directory: string,
    private readonly recorder: Recorder,
  ) {
    this.shiftClock(0);
  }

  start(): void {
    const { name } = this;
    const daemon = new Daemon(name, [...enter(name), ...this.command], join(this.directory, `${name}.log`));
    this.daemon = daemon;
    void daemon.ended.then((code) => {
      if (this.daemon !== daemon) return;
      const lastLine = daemon.output.trim().split('\n').at(-1);
      this.recorder.record({ type: 'trouble', what: `${name} exited with ${code}: ${lastLine}` });
      setTimeout(() => this.daemon === daemon && this.start(), 1000);
    });
  }

  async kill(): Promise<void> {
    await this.letGo()?.kill();
  }

  /** SIGTERM, and SIGKILL after a pod's grace. */
  async stop(): Promise<void> {
    await this.letGo()?.stop(30_000);
  }

  pause(): void {
    this.daemon?.signal('SIGSTOP');
  }

  resume(): void {
    this.daemon?.signal('SIGCONT');
  }

  /** Takes effect within a second. */
  shiftClock(seconds: number): void {
    const path = clockFile(this.directory, this.name);
    writeFileSync(`${path}.next`, `${seconds < 0 ? '' : '+'}${seconds}\n`);
    renameSync(`${path}.next`, path);
  }

  private letGo(): Daemon | undefined {
    const { daemon } = this;
    this.daemon = undefined;
    return daemon;
  }
}

export interface Cluster {
  readonly servers: Readonly<Record<string, Server>>;
  readonly volumes: Readonly<Record<string, Volume>>;
}

/** Launches every server, and waits for none. `script` is the built `geminga` command. */
export async function startCluster(script: string, directory: string, recorder: Recorder): Promise<Cluster> {
  await buildNetwork();
  const volumes = Object.fromEntries(
    BOOKIES.map((name) => [name, new Volume(join(directory, `${name}.img`))]),
  );
  for (const volume of Object.values(volumes)) await volume.format();

  const libfaketime = (await run('faketime', '-m', '-f', '+0', 'printenv', 'LD_PRELOAD')).trim();
  const geminga = (name: string, role: string, ...flags: string[]) => [
    'env',
    `LD_PRELOAD=${libfaketime}`,
    `FAKETIME_TIMESTAMP_FILE=${clockFile(directory, name)}`,
    ...['FAKETIME_CACHE_DURATION=1', 'FAKETIME_DONT_FAKE_MONOTONIC=1', 'NO_FAKE_STAT=1'],
    ...[process.execPath, script, role, `--metadata=etcd://${urlsOf(ETCDS, 2379)}`],
    ...[`--bind=${addressOf(name)}`, ...flags],
  ];
  const lakehouse = `--lakehouse-location=file://${join(directory, 'lakehouse')}`;
  const commandOf = (name: string) => {
    if (ETCDS.includes(name)) return etcd(name, directory);
    if (BROKERS.includes(name)) return geminga(name, 'broker', lakehouse, ...BROKER_FLAGS);
    return geminga(name, 'bookie', `--data-dir=${volumes[name]!.dataDir}`, ...BOOKIE_FLAGS);
  };
  const servers = [...ETCDS, ...BOOKIES, ...BROKERS].map(
    (name) => new Server(name, commandOf(name), directory, recorder),
  );
  for (const server of servers) server.start();
  return { servers: Object.fromEntries(servers.map((server) => [server.name, server])), volumes };
}

function etcd(name: string, directory: string): string[] {
  const url = (host: string, port: number) => `http://${addressOf(host)}:${port}`;
  return [
    findEtcd()!,
    `--name=${name}`,
    `--data-dir=${join(directory, name)}`,
    `--listen-client-urls=${url(name, 2379)}`,
    `--advertise-client-urls=${url(name, 2379)}`,
    `--listen-peer-urls=${url(name, 2380)}`,
    `--initial-advertise-peer-urls=${url(name, 2380)}`,
    `--initial-cluster=${ETCDS.map((member) => `${member}=${url(member, 2380)}`).join()}`,
    // So that a watcher that was cut off finds its history gone.
    '--auto-compaction-retention=5s',
  ];
}

function clockFile(directory: string, name: string): string {
  return join(directory, `${name}.clock`);
}
