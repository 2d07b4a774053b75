import { X509Certificate } from 'node:crypto';
import { GemingaError } from '@geminga/protocol';
import { type ChannelCredentials, credentials } from '@grpc/grpc-js';

/** PEM. Without a `ca`, the system's roots are trusted. */
export interface EtcdTls {
  readonly ca?: Buffer | undefined;
  readonly cert?: Buffer | undefined;
  readonly key?: Buffer | undefined;
}

/** Any of the three files turns TLS on, as the URL's scheme does. */
export function channelCredentials(isSecure: boolean, { ca, cert, key }: EtcdTls = {}): ChannelCredentials {
  if (!isSecure && !ca && !cert && !key) return credentials.createInsecure();
  if (!cert !== !key)
    throw new GemingaError('InvalidArgument', 'a client certificate for etcd and its key go together');
  // Node would skip a CA that it cannot parse, and then blame the server's certificate.
  if (ca) parsing('the CA certificate', () => new X509Certificate(ca));
  return parsing('the client certificate or its key', () => credentials.createSsl(ca, key, cert));
}

function parsing<T>(what: string, parse: () => T): T {
  try {
    return parse();
  } catch (cause) {
    const message = `${what} for etcd cannot be used: ${(cause as Error).message}`;
    throw new GemingaError('InvalidArgument', message, { cause });
  }
}
