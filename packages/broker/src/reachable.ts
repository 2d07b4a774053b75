/*
 * Standalone without an advertised host does not know how it is reached, and may be bound to a wildcard.
 * So it gives its addresses with the host that the caller used.
 */

const WILDCARD_HOSTS = ['0.0.0.0', '[::]'];

/** The host in a `Host` header or a gRPC authority. Undefined if nobody could connect to it. */
export function hostIn(authority: string): string | undefined {
  const url = `http://${authority}`;
  const host = URL.canParse(url) ? new URL(url).hostname : undefined;
  return host === undefined || WILDCARD_HOSTS.includes(host) ? undefined : host;
}

/** Takes `HOST:PORT`, with or without a scheme. */
export function atHost(address: string, host: string): string {
  return address.replace(/[^/]*:(?=\d+$)/, () => `${host}:`);
}
