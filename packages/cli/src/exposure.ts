import { parseEtcdUrl } from '@geminga/metadata/etcd-url';
import { isLoopback, parseAddress } from '@geminga/runtime';
import type { MetadataSettings } from './metadata-settings.ts';
import { hasWayToSignIn, type SignInSettings } from './sign-in-settings.ts';

/** Of any server. A setting that it does not have is no key here, and one that is not set is undefined. */
export type ExposureSettings = Partial<SignInSettings & MetadataSettings> & {
  readonly bind?: string;
  readonly 'metrics-port'?: number | undefined;
  readonly superuser?: readonly string[] | undefined;
};

/** What these settings leave open to the network, in words for the person who started the server. */
export function exposuresOf(settings: ExposureSettings): string[] {
  return [openDoors(settings) ?? openMetrics(settings), openEtcd(settings)].filter(
    (warning) => warning !== undefined,
  );
}

function hasDoors(settings: ExposureSettings): boolean {
  return 'token-secret-file' in settings;
}

function openDoors(settings: ExposureSettings): string | undefined {
  const { bind = 'localhost', 'anonymous-role': anonymous, superuser } = settings;
  if (!hasDoors(settings) || isLoopback(bind)) return undefined;
  const warning = `this server listens on ${bind} with NO AUTHENTICATION: whoever can reach it can read, change and delete everything`;
  if (!hasWayToSignIn(settings))
    return `${warning}. Give it --token-secret-file or another way to sign in, or --bind 127.0.0.1`;
  const isWideOpen = anonymous !== undefined && superuser?.includes(anonymous);
  return isWideOpen ? `${warning}, since its --anonymous-role is a --superuser` : undefined;
}

/** Only a broker's metrics name tenants. */
function openMetrics(settings: ExposureSettings): string | undefined {
  const { bind = 'localhost', 'metrics-port': port } = settings;
  if (!hasDoors(settings) || port === undefined || isLoopback(bind)) return undefined;
  return (
    `--metrics-port listens on ${bind} without sign-in: whoever can reach it can read the names and the traffic ` +
    "of all tenants' topics. Let only Prometheus in, with a firewall or a network policy"
  );
}

function openEtcd(settings: ExposureSettings): string | undefined {
  if (settings['metadata-cert-file'] !== undefined || settings['metadata-user'] !== undefined)
    return undefined;
  const { endpoints = [] } = parseEtcdUrl(settings.metadata ?? '') ?? {};
  const remote = endpoints.find((endpoint) => !isLoopback(parseAddress(endpoint)?.host ?? endpoint));
  if (remote === undefined) return undefined;
  return (
    `etcd at ${remote} is used with NO AUTHENTICATION: whoever can reach it can join the cluster, and read or ` +
    'delete everything. Give this server --metadata-cert-file or --metadata-user, and have etcd require it'
  );
}
