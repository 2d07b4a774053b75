import { isIPv6 } from 'node:net';

export const ETCD_URL_FORM = 'etcd://HOST:PORT[,HOST:PORT][/PREFIX]';

const DEFAULT_PREFIX = '/geminga';

export interface EtcdUrl {
  /** Each is `HOST:PORT`. */
  readonly endpoints: readonly string[];
  /** Starts with a slash, and does not end with one. */
  readonly prefix: string;
  /** The scheme was `etcds`. */
  readonly isSecure: boolean;
}

/** Returns undefined for text that is not of the form `ETCD_URL_FORM`. */
export function parseEtcdUrl(text: string): EtcdUrl | undefined {
  const match = /^etcd(s?):\/\/([^/]+)((?:\/[-.\w]+)*)\/?$/i.exec(text.trim());
  if (!match) return undefined;
  const [, secure, authority = '', prefix] = match;
  const endpoints = [...new Set(authority.split(',').map((endpoint) => endpoint.trim()))];
  if (!endpoints.every(isEndpoint)) return undefined;
  return { endpoints, prefix: prefix || DEFAULT_PREFIX, isSecure: secure !== '' };
}

function isEndpoint(text: string): boolean {
  const [, ipv6, port] = /^(?:\[(.+)\]|[-\w]+(?:\.[-\w]+)*\.?):(\d+)$/.exec(text) ?? [];
  return Number(port) >= 1 && Number(port) <= 65535 && (ipv6 === undefined || isIPv6(ipv6));
}
