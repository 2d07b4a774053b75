import type { IncomingMessage, ServerResponse } from 'node:http';
import { isIPv6 } from 'node:net';
import { promisify } from 'node:util';
import { ANONYMOUS } from '@geminga/protocol';
import {
  type Clock,
  HTTP_PROTOCOL,
  listen,
  type ListenAddress,
  type Logger,
  type Metrics,
  type SharedBudget,
} from '@geminga/runtime';
import { createLimitedHttpServer } from '@geminga/runtime/http-server';
import type { Tls } from '@geminga/runtime/tls';
import type { AdminService } from '../admin/api.ts';
import { Reception, type SignInContext } from '../auth/sign-in/reception.ts';
import { doorBudgets, type DoorBudgets } from '../door-budgets.ts';
import type { Door, MessagingService } from '../door.ts';
import { atHost, hostIn } from '../reachable.ts';
import { ADMIN_JSON_PREFIX, adminMethodAt, callAsJson, refusalAsJson } from './admin-json.ts';
import { checkNoBody, readJson } from './body.ts';
import { CONSOLE_PATHS, ConsoleFiles } from './console-files.ts';
import { Query } from './query.ts';
import { Refusal } from './refusal.ts';
import { SignedInConnections, weighReply } from './room.ts';
import { Reply } from './route.ts';
import { Router } from './router.ts';
import { allRoutes } from './routes/all.ts';
import { OPEN_PATHS } from './routes/probes.ts';
import { challenge, schemesOf, signIn } from './sign-in.ts';

export interface HttpDoorOptions extends SignInContext {
  readonly admin: AdminService;
  readonly service: MessagingService;
  readonly address: ListenAddress;
  readonly tls?: Tls | undefined;
  /** Without it there is one broker, and its URLs are given with the host that the caller used. */
  readonly advertisedHost: string | undefined;
  readonly isReady: () => boolean;
  readonly version: string;
  readonly metrics?: Metrics | undefined;
  readonly consoleDirectory?: string | undefined;
  /** Shared with the other doors. By default it has its own. */
  readonly budgets?: DoorBudgets;
  readonly clock: Clock;
  readonly logger: Logger;
}

interface Parts {
  readonly router: Router;
  readonly reception: Reception;
  readonly connections: SignedInConnections;
  readonly input: SharedBudget;
}

/** Serves the probes, Pulsar's REST API, our own as JSON, and the console. Error bodies have a `reason`, as Pulsar's do. */
export async function openHttpDoor(options: HttpDoorOptions): Promise<Door> {
  const router = new Router(allRoutes(options.isReady, options.version, options.metrics));
  const reception = new Reception('http', options, options.clock);
  const { input, output } = options.budgets ?? doorBudgets(options.clock);
  const consoleFiles = new ConsoleFiles(options.consoleDirectory);
  const { server, signedIn } = createLimitedHttpServer(options.clock, (request, response) => {
    const [, path = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(request.url ?? '') ?? [];
    const refuse = (error: unknown): void => {
      const refusal = Refusal.from(error);
      const { status, message: reason, cause } = refusal;
      if (status === 500) options.logger.error({ err: cause }, 'an HTTP request failed unexpectedly');
      const headers = status === 401 ? challenge(request, reception) : refusal.headers;
      const reply = path.startsWith(ADMIN_JSON_PREFIX)
        ? refusalAsJson(refusal, headers, schemesOf(reception))
        : new Reply(status, { reason }, headers);
      respond(response, reply, output);
    };
    if (CONSOLE_PATHS.test(path)) {
      // All replies share one copy, and a stranger's must not take room from those who have signed in.
      consoleFiles.serve(request, path).then((reply) => respond(response, reply, undefined), refuse);
    } else {
      serve(request, path, query, parts, options).then((reply) => respond(response, reply, output), refuse);
    }
  });
  const parts: Parts = { router, reception, connections: new SignedInConnections(signedIn), input };
  const gate = options.tls?.guard(server, HTTP_PROTOCOL);
  const port = await listen(server, options.address);
  return {
    port,
    async close() {
      const closed = promisify(server.close.bind(server))();
      gate?.close();
      server.closeAllConnections();
      await closed;
    },
  };
}

async function serve(
  request: IncomingMessage,
  path: string,
  query: string,
  { router, reception, connections, input }: Parts,
  options: HttpDoorOptions,
): Promise<Reply> {
  const { method = '' } = request;
  const admission = OPEN_PATHS.test(path) ? undefined : await signIn(request, reception);
  if (admission) connections.admit(request);
  if (admission && path.startsWith(ADMIN_JSON_PREFIX)) {
    const called = adminMethodAt(method, path);
    checkSameOrigin(request);
    if (query !== '') throw new Refusal(400, 'the request goes in the body, not in the query');
    const body = await readJson(request, input);
    const host = options.advertisedHost === undefined ? hostOf(request) : undefined;
    return callAsJson(options.admin, admission.principal(), called, body, host);
  }
  const { route, names } = router.match(method, path, request.headers['user-agent']);
  const isRead = route.method === 'GET';
  if (!isRead) checkSameOrigin(request);
  try {
    const body = await readJson(request, input);
    if (!route.takesBody) checkNoBody(body);
    const result = await route.serve({
      admin: options.admin,
      service: options.service,
      principal: admission?.principal() ?? ANONYMOUS,
      query: new Query(query, route.query ?? []),
      userAgent: request.headers['user-agent'] ?? '',
      body,
      name: (name) => names.get(name) ?? '',
      reachable: (own) => (options.advertisedHost === undefined ? atHost(own, hostOf(request)) : own),
    });
    if (result instanceof Reply) return result;
    return isRead && result !== undefined ? new Reply(200, result) : new Reply(204, undefined);
  } catch (error) {
    throw Refusal.from(error, route.statuses);
  }
}

/** A browser names the page that it acts for, and would let any page post a form here. */
function checkSameOrigin({ headers: { origin, host } }: IncomingMessage): void {
  if (origin !== undefined && origin.replace(/^https?:\/\//, '') !== host) {
    throw new Refusal(403, 'a page of another site may not change anything here');
  }
}

/** The host that the caller named, or else the address at which it arrived. */
function hostOf({ headers: { host = '' }, socket }: IncomingMessage): string {
  const address = (socket.localAddress ?? 'localhost').replace(/^::ffff:/, '');
  return hostIn(host) ?? (isIPv6(address) ? `[${address}]` : address);
}

function respond(
  response: ServerResponse,
  { status, body, headers }: Reply,
  output: SharedBudget | undefined,
): void {
  if (body === undefined) return void response.writeHead(status).end();
  const [type, bytes] = encode(body);
  response
    .writeHead(status, {
      'content-type': type,
      ...headers,
      'content-length': bytes.length,
      'x-content-type-options': 'nosniff',
    })
    .end(bytes, output && weighReply(response, bytes.length, output));
}

function encode(body: unknown): [type: string, bytes: Buffer] {
  if (Buffer.isBuffer(body)) return ['application/octet-stream', body];
  if (typeof body === 'string') return ['text/plain; charset=utf-8', Buffer.from(body)];
  return ['application/json', Buffer.from(`${JSON.stringify(body)}\n`)];
}
