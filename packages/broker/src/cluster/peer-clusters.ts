import { RecordKind } from '@geminga/metadata';
import { GemingaError, quote } from '@geminga/protocol';
import type { Cluster, ClusterCredential } from '@geminga/protocol/admin';

const TLS_SCHEME = 'grpcs://';
const HOST_AND_PORT = /^(?:\w[-.\w]*|\[[:.\da-f]+\]):(\d{1,5})$/i;

/** Secret: they must reach no response, log or error. */
export type PeerCredentials = Partial<Readonly<Record<ClusterCredential, string>>>;

/** Another cluster, and how this one reaches it. */
export interface PeerCluster extends Omit<Cluster, 'cluster' | 'local' | 'credentials'> {
  readonly credentials?: PeerCredentials;
}

export interface GrpcAddresses {
  /** Each is `HOST:PORT`. */
  readonly addresses: readonly string[];
  readonly isTls: boolean;
}

/** By name. */
export const peerClusters = new RecordKind<PeerCluster>('other-clusters', 1);

/** The scheme of the first address holds for all, and the others may repeat it. */
export function parseGrpcAddresses(text: string): GrpcAddresses {
  const isTls = text.startsWith(TLS_SCHEME);
  const addresses = text
    .split(',')
    .map((part) => part.trim())
    .map((part) => (isTls && part.startsWith(TLS_SCHEME) ? part.slice(TLS_SCHEME.length) : part));
  if (addresses.every(isHostAndPort)) return { addresses, isTls };
  throw new GemingaError(
    'InvalidArgument',
    `the gRPC address ${quote(text)} is not like HOST:PORT or ${TLS_SCHEME}HOST:PORT, with commas between several of one kind`,
  );
}

function isHostAndPort(address: string): boolean {
  const port = Number(HOST_AND_PORT.exec(address)?.[1]);
  return port >= 1 && port <= 65_535;
}
