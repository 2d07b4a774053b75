import { GemingaError } from '@geminga/protocol';

export type Secret =
  | { readonly kind: 'token'; readonly token: string }
  | { readonly kind: 'password'; readonly user: string; readonly password: string };

/** What a client showed in the TLS handshake. */
export interface ClientCertificate {
  /** Why the listener does not trust it, if it does not. */
  readonly fault?: string | undefined;
  readonly commonNames: readonly string[];
  readonly expiresAt: number;
}

/** A secret counts before a certificate. With neither, the caller is anonymous. */
export interface Credentials {
  readonly secret?: Secret | undefined;
  readonly certificate?: ClientCertificate | undefined;
}

export interface Identity {
  readonly role: string;
  /** Milliseconds since the epoch, or Infinity. */
  readonly expiresAt: number;
}

/** Says who a caller is. What the caller may do is for the authoriser. */
export interface Authenticator {
  /** The HTTP schemes that it takes, for `WWW-Authenticate`. */
  readonly schemes: readonly ('Bearer' | 'Basic')[];
  /**
   * Answers at once where it can. It throws or rejects with `Unauthenticated`, or with `Unavailable` if it cannot
   * tell for now. No error repeats a secret. Costly checks are shared out fairly among the callers' hosts.
   */
  identify(credentials: Credentials, host?: string): Identity | Promise<Identity>;
}

export function unauthenticated(reason: string): GemingaError {
  return new GemingaError('Unauthenticated', reason);
}
