import type { IncomingMessage } from 'node:http';
import { formatAddress } from '@geminga/runtime';
import { certificateOf, secretInHeader } from '../auth/sign-in/credentials.ts';
import type { Admission, Reception } from '../auth/sign-in/reception.ts';

export function signIn({ headers, socket }: IncomingMessage, reception: Reception): Promise<Admission> {
  const { remoteAddress: host, remotePort: port = 0 } = socket;
  return new Promise((resolve, reject) => {
    reception.signIn(
      host && formatAddress({ host, port }),
      () => ({ secret: secretInHeader(headers.authorization), certificate: certificateOf(socket) }),
      resolve,
      reject,
    );
  });
}

export function schemesOf({ context }: Reception): readonly string[] {
  return context.authenticator?.schemes ?? [];
}

/** What goes with a 401. HTTP has no scheme for a client certificate, yet it asks for one to be named. */
export function challenge({ headers }: IncomingMessage, reception: Reception): Record<string, string[]> {
  // On `Basic` a browser opens a dialog of its own, over the page that is asking.
  const isFromPage = headers['x-requested-with'] !== undefined;
  const schemes = schemesOf(reception).filter((name) => !isFromPage || name !== 'Basic');
  return {
    'www-authenticate': (schemes.length > 0 ? schemes : ['Bearer']).map((name) => `${name} realm="geminga"`),
  };
}
