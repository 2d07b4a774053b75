import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Daemon, freePorts, OWN_LOOPBACK } from '@geminga/metadata/testing';
import { findTool, howToGet } from '../../../../scripts/tools.js';

const BUCKET = 'lake';
const KEY = { accessKey: 'test-key', secretKey: 'test-secret' };
const ALREADY_EXISTS = 409;
const LISTENERS = ['master', 'volume', 'filer', 's3'];

export interface LocalS3 {
  readonly endpoint: string;
  /** It exists, and is empty. The key cannot make others. */
  readonly bucket: string;
  /** For `Object.assign(process.env, ...)`, or for a child process. */
  readonly env: Record<string, string>;
  /** Connections are refused until `restart`. */
  kill(): Promise<void>;
  /** On the same ports, with the same objects. */
  restart(): Promise<void>;
  /** Requests get no answer until `resume`. */
  pause(): void;
  resume(): void;
  /** Ends it for good, and removes its data. */
  stop(): Promise<void>;
}

/** Starts SeaweedFS on free loopback ports. Call it within `describeWith('seaweedfs', ...)`. */
export async function startS3(): Promise<LocalS3> {
  const program = findTool('seaweedfs');
  if (program === undefined) throw new Error(`SeaweedFS is not installed: ${howToGet('seaweedfs')}`);
  const directory = await mkdtemp(join(tmpdir(), 'geminga-s3-'));
  const identity = { name: 'test', credentials: [KEY], actions: ['Read', 'Write', 'List'] };
  await writeFile(join(directory, 's3.json'), JSON.stringify({ identities: [identity] }));
  await makeVolumeZero(directory);
  const ports = await freePorts(OWN_LOOPBACK, 2 * LISTENERS.length);
  const urlOf = (listener: string) => `http://${OWN_LOOPBACK}:${ports[2 * LISTENERS.indexOf(listener)]}`;
  const flags = [
    `-dir=${directory}`,
    `-ip=${OWN_LOOPBACK}`,
    `-ip.bind=${OWN_LOOPBACK}`,
    ...LISTENERS.flatMap((name, index) => [
      `-${name}.port=${ports[2 * index]}`,
      `-${name}.port.grpc=${ports[2 * index + 1]}`,
    ]),
    '-master.telemetry=false',
    '-master.peers=none',
    '-master.volumeSizeLimitMB=1024',
    '-volume.max=100',
    '-volume.minFreeSpace=0',
    '-filer',
    `-filer.localSocket=${join(directory, 'filer.sock')}`,
    '-s3',
    `-s3.config=${join(directory, 's3.json')}`,
    `-s3.localSocket=${join(directory, 's3.sock')}`,
    '-s3.port.iceberg=0',
  ];
  // It would take a key in its environment for an administrator's.
  const command = ['env', '-u', 'AWS_ACCESS_KEY_ID', program, 'server', ...flags] as const;
  const launch = () => new Daemon('SeaweedFS', command, join(directory, 'log'));
  let daemon = launch();
  const answers = (url: string, init?: RequestInit) =>
    daemon.until(async () => {
      const response = await fetch(url, { ...init, signal: AbortSignal.timeout(5000) }).catch(
        () => undefined,
      );
      await response?.arrayBuffer();
      return response?.ok || response?.status === ALREADY_EXISTS ? true : undefined;
    });
  const ready = async () => {
    await answers(`${urlOf('filer')}/buckets/${BUCKET}/`, { method: 'POST' });
    await answers(`${urlOf('master')}/dir/lookup?volumeId=0`);
    await answers(`${urlOf('s3')}/status`);
  };
  const stop = async () => {
    await daemon.kill();
    // No flag moves these.
    const sockets = LISTENERS.map(
      (name, index) => `/tmp/seaweedfs-${name}-grpc-${ports[2 * index + 1]}.sock`,
    );
    for (const path of [directory, ...sockets]) await rm(path, { recursive: true, force: true });
  };
  await ready().catch(async (error) => {
    await stop();
    throw error;
  });
  return {
    endpoint: urlOf('s3'),
    bucket: BUCKET,
    env: s3Env(urlOf('s3')),
    kill: () => daemon.kill(),
    async restart() {
      await daemon.kill();
      daemon = launch();
      await ready();
    },
    pause: () => daemon.signal('SIGSTOP'),
    resume: () => daemon.signal('SIGCONT'),
    stop,
  };
}

/**
 * Once it knows of a volume above 0, SeaweedFS 4.18 holds up all writes until it has run for 15 s.
 * With this empty one for the bucket, it has no need of another.
 */
async function makeVolumeZero(directory: string): Promise<void> {
  const superBlockOfVersion3 = Buffer.from([3, 0, 0, 0, 0, 0, 0, 0]);
  await writeFile(join(directory, `${BUCKET}_0.dat`), superBlockOfVersion3);
  await writeFile(join(directory, `${BUCKET}_0.idx`), '');
}

/** Overrides whatever of the developer's own could lead the SDK to another server. */
export function s3Env(endpoint: string): Record<string, string> {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: KEY.accessKey,
    AWS_SECRET_ACCESS_KEY: KEY.secretKey,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  };
}
