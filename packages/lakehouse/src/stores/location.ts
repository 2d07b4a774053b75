import { GemingaError } from '@geminga/protocol';

const SCHEMES = ['file', 's3', 'gs', 'oss', 'webhdfs'] as const;
const BUCKET = /^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$/;
const HOST_AND_PORT = /^(?:[a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\]):([1-9]\d{0,4})$/i;
const PORT_MAX = 65_535;
/** S3 allows a key 1024 bytes, and the table's own paths need some. */
const PATH_BYTES_MAX = 700;
const NAME_BYTES_MAX = 255;

export interface Place {
  readonly scheme: (typeof SCHEMES)[number];
  /** A bucket, `host:port`, or nothing for a local directory. */
  readonly authority: string;
  /** The directories, by their real names. */
  readonly names: readonly string[];
}

/**
 * Checks a user's location, and gives its one spelling: a URL with no slash at its end, and no escape but `%25`
 * for a percent sign that would be taken for one. A URL may have any escapes. A bare path is taken as it is.
 */
export function parseLocation(text: string): string {
  return locationOf(placeOf(text));
}

/** `relativePath` is taken as it is. */
export function locationUnder(location: string, relativePath: string): string {
  const place = placeOf(location);
  return locationOf(checked({ ...place, names: [...place.names, ...namesIn(relativePath)] }));
}

export function placeOf(text: string): Place {
  if (text.startsWith('/')) return checked({ scheme: 'file', authority: '', names: namesIn(text) });
  const [, written, authority = '', path = ''] = /^([a-z][a-z0-9+.-]*):\/\/([^/]*)(.*)$/is.exec(text) ?? [];
  if (written === undefined)
    throw refusal('must be an absolute path, or a URL such as s3://bucket/directory');
  const scheme = SCHEMES.find((known) => known === written.toLowerCase());
  if (scheme === undefined) {
    throw refusal(`cannot start with ${written}://, only with ${SCHEMES.join('://, ')}://`);
  }
  if (authority.includes('@')) throw refusal('cannot hold a user or a key: those come from the environment');
  if (/[?#]/.test(text))
    throw refusal('cannot have a query or a fragment: settings come from the environment');
  checkAuthority(scheme, authority);
  return checked({ scheme, authority: authority.toLowerCase(), names: namesIn(unescaped(path)) });
}

function locationOf({ scheme, authority, names }: Place): string {
  return `${scheme}://${[authority, ...names].join('/')}`.replace(/%(?=[0-9a-f]{2})/gi, '%25');
}

function namesIn(path: string): string[] {
  return path.split('/').filter((name) => name !== '' && name !== '.');
}

function unescaped(path: string): string {
  try {
    return path.replace(/(?:%[0-9a-f]{2})+/gi, decodeURIComponent);
  } catch {
    throw refusal('has an escape that is not UTF-8: write a percent sign as %25');
  }
}

function checkAuthority(scheme: Place['scheme'], authority: string): void {
  if (scheme === 'file') {
    if (authority !== '') throw refusal('on a local disk needs three slashes, as in file:///data');
  } else if (scheme === 'webhdfs') {
    const port = HOST_AND_PORT.exec(authority)?.[1];
    if (port === undefined || Number(port) > PORT_MAX) {
      throw refusal("in HDFS needs the NameNode's host and HTTP port, as in webhdfs://namenode:9870/data");
    }
  } else if (!BUCKET.test(authority)) {
    throw refusal(`needs a bucket after ${scheme}://, of 3 or more small letters, digits and ". - _"`);
  }
}

function checked(place: Place): Place {
  const path = place.names.join('/');
  if (place.scheme === 'file' && path === '') throw refusal('cannot be the root directory');
  if (place.names.includes('..')) throw refusal('cannot have ".." in its path');
  if (/[?#\\\p{Cc}\p{Cs}]/u.test(path)) {
    throw refusal(
      'cannot have "?", "#", "\\" or a control character in its path: query engines misread them',
    );
  }
  if (Buffer.byteLength(path) > PATH_BYTES_MAX)
    throw refusal(`cannot have a path of over ${PATH_BYTES_MAX} bytes`);
  if (place.names.some((name) => Buffer.byteLength(name) > NAME_BYTES_MAX)) {
    throw refusal(`cannot have a directory whose name is over ${NAME_BYTES_MAX} bytes`);
  }
  return place;
}

/** It does not repeat the location, in which the user may have put a secret. */
function refusal(rule: string): GemingaError {
  return new GemingaError('InvalidArgument', `A location ${rule}`);
}
