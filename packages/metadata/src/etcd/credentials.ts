import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext } from 'node:tls';
import { GemingaError } from '@geminga/protocol';
import { type ChannelCredentials, type ChannelOptions, credentials } from '@grpc/grpc-js';

/** PEM. Without a `ca`, the roots that Node trusts are used. */
export interface EtcdTls {
  readonly ca?: Buffer | undefined;
  readonly cert?: Buffer | undefined;
  readonly key?: Buffer | undefined;
}

export type Security = (endpoint: string) => {
  readonly credentials: ChannelCredentials;
  readonly options?: ChannelOptions;
};

/** Any of the three files turns TLS on, as the URL's scheme does. */
export function securityOf(isSecure: boolean, { ca, cert, key }: EtcdTls = {}): Security {
  if (!isSecure && !ca && !cert && !key) return () => ({ credentials: credentials.createInsecure() });
  if (!cert !== !key) {
    throw new GemingaError('InvalidArgument', 'a client certificate for etcd and its key go together');
  }
  // Node would skip a CA that it cannot parse, and then blame the server's certificate.
  if (ca) parsing('the CA certificate', () => new X509Certificate(ca));
  const context = parsing('the client certificate or its key', () => createSecureContext({ ca, cert, key }));
  return (endpoint) => {
    const host = endpoint.replace(/^\[|\]?:\d+$/g, '');
    return {
      credentials: credentials.createFromSecureContext(context, {
        checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
      }),
      // grpc-js would send the address as the server name, which TLS forbids and Node warns of.
      ...(isIP(host) !== 0 && { options: { 'grpc.ssl_target_name_override': 'etcd.invalid' } }),
    };
  };
}

function parsing<T>(what: string, parse: () => T): T {
  try {
    return parse();
  } catch (cause) {
    const message = `${what} for etcd cannot be used: ${(cause as Error).message}`;
    throw new GemingaError('InvalidArgument', message, { cause });
  }
}
