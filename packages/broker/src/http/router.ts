import { notImplemented, quote } from '@geminga/protocol';
import { Refusal } from './refusal.ts';
import type { Route } from './route.ts';

const formDecode = (text: string): string => decodeURIComponent(text.replaceAll('+', ' '));

/** Pulsar's clients encode these as a form would, and a subscription's name under a topic a second time. */
const DECODERS: Partial<Record<string, (segment: string) => string>> = {
  topic: formDecode,
  subscription: (segment) => formDecode(decodeURIComponent(segment)),
};

/** It encodes every other segment as a form would too. From anyone else, a plus sign in those is one. */
const JAVA_CLIENT = /^Pulsar-Java-/;

/** Without its last segment, such a path would be taken for that of all subscriptions. */
const NEVER_LEFT_OUT = ':subscriptionOfEach';

export interface Match {
  readonly route: Route;
  readonly names: ReadonlyMap<string, string>;
}

/** Finds the first route that fits. A path's `:name` stands for any one segment, and `:domain` for a topic's. */
export class Router {
  private readonly entries: readonly { route: Route; pattern: string[] }[];

  constructor(routes: readonly Route[]) {
    this.entries = routes.map((route) => ({ route, pattern: segmentsOf(route.path) }));
  }

  match(method: string, path: string, userAgent = ''): Match {
    const segments = segmentsOf(path);
    const lacksName = (pattern: readonly string[]): boolean =>
      pattern.at(-1) === NEVER_LEFT_OUT && fitsAll(pattern, [...segments, '']);
    if (path.endsWith('/') && this.entries.some(({ pattern }) => lacksName(pattern))) segments.push('');
    const fitting = this.entries.filter(({ pattern }) => fitsAll(pattern, segments));
    const found = fitting.find(({ route }) => route.method === (method === 'HEAD' ? 'GET' : method));
    const decode = JAVA_CLIENT.test(userAgent) ? formDecode : decodeURIComponent;
    if (found) return { route: found.route, names: namesIn(found.pattern, segments, decode) };

    const allow = [...new Set(fitting.map(({ route }) => route.method))].join(', ');
    if (allow) throw new Refusal(405, `${quote(path)} takes ${allow}`, { allow });
    if (/^\/admin\/v3\/transactions(\/|$)/.test(path)) throw notImplemented('transactions');
    // To Pulsar's clients, a 404 would say that the topic or the policy is not there.
    if (segments[0] === 'admin' || segments[0] === 'lookup') throw notImplemented(`${method} ${quote(path)}`);
    throw new Refusal(
      404,
      'the paths are /, /healthz, /readyz, /metrics, and those under /admin/v2, /lookup/v2 and /geminga.v1.Admin',
    );
  }
}

function fitsAll(pattern: readonly string[], segments: readonly string[]): boolean {
  return pattern.length === segments.length && pattern.every((part, index) => fits(part, segments[index]));
}

function fits(part: string, segment: string | undefined): boolean {
  if (part === ':domain') return segment === 'persistent' || segment === 'non-persistent';
  return part.startsWith(':') || part === segment;
}

function segmentsOf(path: string): string[] {
  return path.replace(/\/$/, '').split('/').slice(1);
}

function namesIn(
  pattern: readonly string[],
  segments: readonly string[],
  decode: (segment: string) => string,
): Map<string, string> {
  const names = new Map<string, string>();
  for (const [index, segment] of segments.entries()) {
    const name = pattern[index]?.startsWith(':') ? pattern[index].slice(1) : undefined;
    if (name === undefined) continue;
    try {
      names.set(name, (DECODERS[name] ?? decode)(segment));
    } catch {
      throw new Refusal(400, `${quote(segment)} is not percent-encoded UTF-8`);
    }
  }
  return names;
}
