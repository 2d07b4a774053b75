import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { ClusterNode, LocalCluster } from '@geminga/bench/cluster';
import type { MetadataStore } from '@geminga/metadata';
import { CHURNED } from './cycle.ts';
import type { Measure, Reading } from './verdict.ts';

const PROBE_TIMEOUT_MS = 120_000;
/** Work that a deletion leaves for later. */
const PENDING_PREFIXES = ['/tombstones/', '/tombstone-arrears/', '/dropped-tables/', '/table-registers/'];

interface Server {
  readonly name: string;
  readonly pid: number;
  readonly isRunning: boolean;
}

/** Looks at a cluster from outside: through /proc, its directories, etcd, and the probe in each process. */
export class Gauges {
  private readonly nodes: readonly ClusterNode[];
  private readonly servers: readonly Server[];

  constructor(
    private readonly cluster: LocalCluster,
    private readonly store: MetadataStore,
    private readonly tablesDirectory: string,
  ) {
    this.nodes = [...cluster.brokers, ...cluster.bookies];
    const members = cluster.etcd.members.map((member) => ({
      name: 'etcd',
      pid: member.pid,
      get isRunning() {
        return member.isRunning;
      },
    }));
    this.servers = [...this.nodes, ...members];
  }

  get deadProcesses(): string[] {
    return this.servers.filter((server) => !server.isRunning).map((server) => server.name);
  }

  /** Of the servers, and of this process. */
  get cpuMs(): number {
    const pids = [process.pid, ...this.servers.filter((server) => server.isRunning).map(({ pid }) => pid)];
    const ticks = pids.flatMap((pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15));
    return ticks.reduce((sum, each) => sum + 10 * Number(each), 0);
  }

  async read(): Promise<Reading[]> {
    const readings: Reading[] = [];
    const note = (subject: string, values: Partial<Record<Measure, number>>): void => {
      for (const [measure, value] of Object.entries(values)) {
        readings.push({ subject, measure: measure as Measure, value });
      }
    };
    for (const { name, pid } of this.servers) note(name, usageOf(pid));
    for (const node of this.nodes) note(node.name, await this.probe(node));
    for (const { name, dataDir } of this.cluster.bookies) {
      const manifestBytes = manifestBytesIn(dataDir);
      note(name, { ledgerBytes: bytesOf(pathsUnder(dataDir)), manifestBytes });
    }
    note('etcd', { databaseBytes: bytesOf([join(this.cluster.directory, 'etcd-1/member/snap/db')]) });
    const tableFiles = pathsUnder(this.tablesDirectory);
    note('tables', { tableBytes: bytesOf(tableFiles), tableFiles: tableFiles.length });
    const prefixes = (await this.store.list('/')).items.map(({ key }) => key.split('/', 2).join('/'));
    for (const prefix of new Set(prefixes)) {
      note(prefix, { keys: prefixes.filter((each) => each === prefix).length });
    }
    return readings;
  }

  /** The keys, files and directories that still speak of something churned. */
  async leftovers(): Promise<string[]> {
    const keys = (await this.store.list('/')).items.filter(
      ({ key, value }) =>
        key.includes(CHURNED) ||
        Buffer.from(value).includes(CHURNED) ||
        PENDING_PREFIXES.some((prefix) => key.startsWith(prefix)),
    );
    const paths = pathsUnder(this.tablesDirectory).filter((path) => path.includes(CHURNED));
    return [...keys.map(({ key }) => key), ...paths];
  }

  async snapshotHeaps(label: string): Promise<void> {
    for (const node of this.nodes) {
      await this.probe(node, join(this.cluster.directory, `${node.name}-${label}.heapsnapshot`));
    }
  }

  private async probe({ name, pid }: ClusterNode, snapshotFile?: string): Promise<Record<string, number>> {
    const socket = connect(join(this.cluster.directory, `${pid}.socket`));
    socket.setTimeout(PROBE_TIMEOUT_MS, () => socket.destroy(new Error(`${name} does not answer`)));
    socket.write(JSON.stringify({ snapshotFile }));
    return (await json(socket)) as Record<string, number>;
  }
}

function usageOf(pid: number): Partial<Record<Measure, number>> {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const field = (name: string): number => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)?.[1]);
  return {
    residentBytes: field('VmRSS') * 1024,
    openFiles: readdirSync(`/proc/${pid}/fd`).length,
    threads: field('Threads'),
  };
}

/** The length that its envelope gives: the file is overwritten in place, and may be longer. */
function manifestBytesIn(dataDir: string): number {
  return readFileSync(join(dataDir, 'manifest.0')).readUInt32LE(12);
}

/** The servers remove files and directories meanwhile. */
function pathsUnder(directory: string): string[] {
  try {
    return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
      const path = join(directory, entry.name);
      return entry.isDirectory() ? [path, ...pathsUnder(path)] : [path];
    });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
}

/** Allocated, since segments are sparse. */
function bytesOf(paths: readonly string[]): number {
  return paths.reduce(
    (sum, path) => sum + 512 * (lstatSync(path, { throwIfNoEntry: false })?.blocks ?? 0),
    0,
  );
}
