import type { Clock } from '@geminga/runtime';
import { type Answer, exchange, type HttpRequest, parseHttpUrl } from './http.ts';
import { isObject, toJson } from './json.ts';
import { type CatalogCredentials, Tokens } from './tokens.ts';

export interface CatalogOptions {
  /** What comes before `/v1`. It may have `?warehouse=`. */
  readonly url: string;
  /** Asked before each request, so that they can change. */
  readonly credentials?: () => Promise<CatalogCredentials | undefined>;
}

/** What a catalog says of its paths. */
interface Routes {
  /** Empty, or with a slash at its end. */
  readonly prefix: string;
  /** Between the levels of a namespace, as it is written in a URL. */
  readonly separator: string;
}

/** Requests to an Iceberg REST catalog. Only one that is refused for its token is sent again. */
export class RestClient {
  private readonly url: URL;
  private readonly tokens: Tokens;
  private routes: Routes | undefined;

  constructor(
    private readonly options: CatalogOptions,
    private readonly clock: Clock,
  ) {
    this.url = parseHttpUrl(options.url, "An Iceberg catalog's URL");
    this.tokens = new Tokens(this.urlOf('oauth/tokens'), clock);
  }

  /** To `namespaces`, or to `rest` under one of them. */
  async request(
    method: HttpRequest['method'],
    namespace: readonly string[],
    rest: string,
    body?: object,
  ): Promise<Answer> {
    const { prefix, separator } = (this.routes ??= await this.readRoutes());
    const parts = [`${prefix}namespaces`, namespace.map(encodeURIComponent).join(separator), rest];
    return this.send(method, this.urlOf(parts.filter((part) => part !== '').join('/')), body);
  }

  /** A `uri` among the catalog's overrides is not followed: credentials go only where we were told to send them. */
  private async readRoutes(): Promise<Routes> {
    const url = this.urlOf('config');
    const warehouse = this.url.searchParams.get('warehouse');
    if (warehouse !== null) url.searchParams.set('warehouse', warehouse);
    const answer = await this.send('GET', url);
    if (!answer.isOk) throw answer.failure();
    const setting = (name: string): string | undefined =>
      [answer.json.overrides, { prefix: this.url.searchParams.get('prefix') }, answer.json.defaults]
        .map((settings) => (isObject(settings) ? settings[name] : undefined))
        .find((value) => typeof value === 'string');
    const prefix = setting('prefix')?.replace(/^\/+|\/+$/g, '') ?? '';
    return { prefix: prefix && `${prefix}/`, separator: setting('namespace-separator') ?? '%1F' };
  }

  private async send(method: HttpRequest['method'], url: URL, json?: object): Promise<Answer> {
    const body = json && toJson(json);
    for (let isRetry = false; ; isRetry = true) {
      const credentials = await this.options.credentials?.();
      const token = credentials && (await this.tokens.tokenFor(credentials));
      const headers = {
        accept: 'application/json',
        ...(body === undefined ? {} : { 'content-type': 'application/json' }),
        ...(token === undefined ? {} : { authorization: `Bearer ${token}` }),
      };
      const secrets = [
        token ?? '',
        credentials && 'clientSecret' in credentials ? credentials.clientSecret : '',
      ];
      const answer = await exchange({ method, url, headers, body, secrets }, this.clock);
      if (isRetry || token === undefined || (answer.status !== 401 && answer.status !== 419)) return answer;
      this.tokens.discard();
    }
  }

  private urlOf(path: string): URL {
    return new URL(`${this.url.origin}${this.url.pathname.replace(/\/+$/, '')}/v1/${path}`);
  }
}
