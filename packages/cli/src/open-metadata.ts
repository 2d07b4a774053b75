import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type EtcdAuth, EtcdStore, type EtcdTls, isEtcdTrouble } from '@geminga/metadata/etcd';
import { ETCD_URL_FORM } from '@geminga/metadata/etcd-url';
import { GemingaError } from '@geminga/protocol';
import { type Logger, ReloadedFiles, systemClock as clock } from '@geminga/runtime';
import { parseCertificates, parseIdentity } from '@geminga/runtime/tls';
import type { MetadataSettings } from './metadata-settings.ts';

const RETRY_MS = 250;
const LOG_INTERVAL_MS = 10_000;

type FileSetting = Extract<keyof MetadataSettings, `${string}-file`>;

/** Connects to etcd, and waits for as long as it cannot be reached, or until `signal` aborts. */
export async function openMetadata(
  settings: MetadataSettings,
  logger: Logger,
  signal?: AbortSignal,
  onWentBack?: (reason: Error) => void,
): Promise<EtcdStore> {
  const url = settings.metadata;
  if (url === undefined) throw invalid(`--metadata is required, as in --metadata ${ETCD_URL_FORM}`);
  const auth = await readAuth(settings);
  const tls = await followTls(settings, logger);
  const open = (): Promise<EtcdStore> => EtcdStore.open({ url, tls, auth, clock, logger, onWentBack });
  return waitForEtcd(open, logger, signal).catch((error: unknown) => {
    tls.close();
    throw error;
  });
}

/** Repeats a step of start-up for as long as etcd fails it. A `step` that fails must leave nothing open. */
export async function waitForEtcd<T>(
  step: () => Promise<T>,
  logger: Logger,
  signal?: AbortSignal,
): Promise<T> {
  let loggedAtMs = -Infinity;
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await step();
    } catch (error) {
      if (!isEtcdTrouble(error)) throw error;
      if (clock.monotonic() - loggedAtMs >= LOG_INTERVAL_MS) {
        loggedAtMs = clock.monotonic();
        logger.warn({ reason: error.message }, 'waiting for etcd');
      }
    }
    await sleep(RETRY_MS);
  }
}

function followTls(settings: MetadataSettings, logger: Logger): Promise<ReloadedFiles<EtcdTls>> {
  const names = ['metadata-ca-file', 'metadata-cert-file', 'metadata-key-file'] as const;
  const [caFile, certFile, keyFile] = names;
  requireTogether(settings, certFile, keyFile);
  const originOf = (name: FileSetting): string => `--${name} ${String(settings[name])}`;
  return ReloadedFiles.open(
    Object.fromEntries(names.map((name) => [name, settings[name]])),
    ({ [caFile]: ca, [certFile]: cert, [keyFile]: key }) => {
      if (ca) parseCertificates(ca, originOf(caFile));
      if (cert) parseIdentity({ cert, key }, { cert: originOf(certFile), key: originOf(keyFile) });
      return { ca, cert, key };
    },
    { clock, logger },
  );
}

async function readAuth(settings: MetadataSettings): Promise<EtcdAuth | undefined> {
  requireTogether(settings, 'metadata-user', 'metadata-password-file');
  const [user, password] = [settings['metadata-user'], await read(settings, 'metadata-password-file')];
  // Editors and echo end a file with a line break.
  return user && password ? { user, password: password.toString().replace(/\r?\n$/, '') } : undefined;
}

async function read(settings: MetadataSettings, name: FileSetting): Promise<Buffer | undefined> {
  const path = settings[name];
  if (path === undefined) return undefined;
  const bytes = await readFile(path).catch((error: unknown) => {
    throw invalid(`cannot read --${name} ${path}: ${(error as Error).message}`);
  });
  if (bytes.toString().trim() === '') throw invalid(`--${name} ${path} is empty`);
  return bytes;
}

function requireTogether(settings: MetadataSettings, ...names: (keyof MetadataSettings)[]): void {
  const given = names.find((name) => settings[name] !== undefined);
  const missing = names.find((name) => settings[name] === undefined);
  if (given && missing) throw invalid(`--${given} needs --${missing}`);
}

function invalid(message: string): GemingaError {
  return new GemingaError('InvalidArgument', message);
}
