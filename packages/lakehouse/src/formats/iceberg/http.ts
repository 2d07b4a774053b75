import { GemingaError } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
import { isObject, parseObject } from './json.ts';

export const REQUEST_TIMEOUT_MS = 30_000;
const ANSWER_BYTES_MAX = 256 * 1024 * 1024;
const REASON_LENGTH_MAX = 300;

export interface HttpRequest {
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  /** A server may repeat what it was sent, so these are struck from whatever is reported. */
  readonly secrets: readonly string[];
}

export interface Answer {
  readonly status: number;
  readonly isOk: boolean;
  /** Empty if the body is not a JSON object. */
  readonly json: Readonly<Record<string, unknown>>;
  /** The error to throw if this is not what was hoped for. */
  failure(): GemingaError;
}

/** `what` names the setting. The text is not repeated, as it may hold a password. */
export function parseHttpUrl(text: string, what: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username !== '' || url.password !== '') {
    throw new GemingaError(
      'InvalidArgument',
      `${what} must be an http or https URL without a user or password`,
    );
  }
  return url;
}

/** Rejects only if no whole answer comes. A redirect is not followed, since credentials would go with it. */
export async function exchange(request: HttpRequest, clock: Clock): Promise<Answer> {
  const { method, url, headers, body, secrets } = request;
  const what = `${method} ${url.origin}${url.pathname}`;
  const controller = new AbortController();
  const timer = clock.after(REQUEST_TIMEOUT_MS, () => controller.abort());
  try {
    const response = await fetch(url, {
      method,
      headers,
      body,
      redirect: 'manual',
      signal: controller.signal,
    });
    const { status, ok: isOk } = response;
    const json = parseObject(await textOf(response)) ?? {};
    const failure = (): GemingaError => {
      const reason = withoutSecrets(reasonIn(json), secrets);
      return new GemingaError(
        codeOf(status),
        `The Iceberg catalog answered ${what} with ${status}${reason && ': '}${reason}`,
      );
    };
    return { status, isOk, json, failure };
  } catch (error) {
    if (controller.signal.aborted) {
      throw new GemingaError(
        'Timeout',
        `The Iceberg catalog did not answer ${what} in ${REQUEST_TIMEOUT_MS / 1000} s`,
      );
    }
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    const reason = withoutSecrets(cause?.code ?? cause?.message ?? message, secrets);
    throw new GemingaError('Unavailable', `The Iceberg catalog did not answer ${what}: ${reason}`);
  } finally {
    timer.cancel();
  }
}

async function textOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    byteCount += chunk.length;
    if (byteCount > ANSWER_BYTES_MAX) throw new Error(`its answer is over ${ANSWER_BYTES_MAX} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function codeOf(status: number): GemingaError['code'] {
  if (status === 401 || status === 403) return 'PermissionDenied';
  return status >= 500 || [408, 419, 429].includes(status) ? 'Unavailable' : 'InvalidArgument';
}

/** In the catalog's form, or in OAuth's. */
function reasonIn({ error, error_description: description }: Answer['json']): string {
  const parts = isObject(error) ? [error.type, error.message] : [error, description];
  return parts.filter((part) => typeof part === 'string').join(': ');
}

function withoutSecrets(text: string, secrets: readonly string[]): string {
  return secrets
    .filter((secret) => secret !== '')
    .flatMap((secret) => [secret, new URLSearchParams({ s: secret }).toString().slice('s='.length)])
    .reduce((rest, secret) => rest.replaceAll(secret, '***'), text)
    .slice(0, REASON_LENGTH_MAX);
}
