import { GemingaError } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
import { exchange, parseHttpUrl } from './http.ts';

const DEFAULT_SCOPE = 'catalog';
/** A token is replaced when this much of its life has passed. */
const RENEWAL_SHARE = 0.8;

interface ClientCredentials {
  readonly clientId: string;
  readonly clientSecret: string;
  readonly scope?: string;
  /** By default the catalog's own `v1/oauth/tokens`. */
  readonly tokenUrl?: string;
}

export type CatalogCredentials = { readonly token: string } | ClientCredentials;

/** Bearer tokens for a catalog: as given, or by OAuth's client credentials. */
export class Tokens {
  private granted: { readonly key: string; readonly token: string; readonly renewAtMs: number } | undefined;

  constructor(
    private readonly defaultUrl: URL,
    private readonly clock: Clock,
  ) {}

  async tokenFor(credentials: CatalogCredentials): Promise<string> {
    if ('token' in credentials) return checkToken(credentials.token);
    const key = JSON.stringify(credentials);
    if (this.granted?.key === key && this.clock.monotonic() < this.granted.renewAtMs)
      return this.granted.token;
    const askedAtMs = this.clock.monotonic();
    const { token, lifeMs } = await this.ask(credentials);
    this.granted = { key, token, renewAtMs: askedAtMs + lifeMs * RENEWAL_SHARE };
    return token;
  }

  /** The catalog has refused it. */
  discard(): void {
    this.granted = undefined;
  }

  private async ask(credentials: ClientCredentials): Promise<{ token: string; lifeMs: number }> {
    const { clientId, clientSecret, scope = DEFAULT_SCOPE, tokenUrl } = credentials;
    const form = {
      grant_type: 'client_credentials',
      client_id: clientId,
      client_secret: clientSecret,
      scope,
    };
    const answer = await exchange(
      {
        method: 'POST',
        url: tokenUrl === undefined ? this.defaultUrl : parseHttpUrl(tokenUrl, "A catalog's token URL"),
        headers: { 'content-type': 'application/x-www-form-urlencoded' },
        body: new URLSearchParams(form).toString(),
        secrets: [clientSecret],
      },
      this.clock,
    );
    const { access_token: token, expires_in: lifeSeconds } = answer.json;
    if (answer.isOk && typeof token === 'string') {
      return {
        token: checkToken(token),
        lifeMs: typeof lifeSeconds === 'number' ? lifeSeconds * 1000 : Infinity,
      };
    }
    // OAuth refuses a client with 400 as well as with 401.
    const { code, message } = answer.failure();
    throw new GemingaError(
      answer.status === 400 ? 'PermissionDenied' : code,
      `No token was granted. ${message}`,
    );
  }
}

/** One that was read from a file often ends in a line break. */
function checkToken(text: string): string {
  const token = text.trim();
  if (/^[!-~]+$/.test(token)) return token;
  throw new GemingaError('InvalidArgument', "A catalog's token must be printable ASCII without spaces");
}
