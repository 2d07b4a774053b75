import { type IncomingMessage, type Agent, request as httpRequest } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { KubeConfig, Watch } from '@kubernetes/client-node';
import { ApiError, type Request } from './api.ts';

const REQUEST_TIMEOUT_MS = 15_000;
/** An agent holds certificates, which can be rotated. */
const AGENT_LIFE_MS = 60_000;

/**
 * The way to the API server. The library's generated clients are left out: they shake hands for every request,
 * and drop the fields that their models lack.
 */
export class Connection {
  readonly watch: Watch;
  readonly server: string;
  /** That of the pod, or of the kubeconfig's context. */
  readonly namespace: string;
  private kept: { readonly agent: Agent; readonly untilMs: number } | undefined;

  /** Takes `KUBECONFIG`, then `~/.kube/config`, then the pod's service account. */
  constructor(private readonly config = defaultConfig()) {
    const server = config.getCurrentCluster()?.server;
    // With nothing to go by, the library makes up a context on localhost:8080.
    if (server === undefined || config.getCurrentContext() === 'loaded-context')
      throw new Error('there is no Kubernetes to connect to: run in a pod, or set KUBECONFIG');
    this.server = server;
    this.namespace = config.getContextObject(config.getCurrentContext())?.namespace ?? 'default';
    this.watch = new Watch(config);
  }

  readonly send = async ({
    method,
    path,
    body,
    contentType = 'application/json',
  }: Request): Promise<unknown> => {
    const options: RequestOptions = {
      method,
      headers: { accept: 'application/json', 'content-type': contentType, 'user-agent': 'geminga-operator' },
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    };
    await this.config.applyToHTTPSOptions(options);
    const payload = body && JSON.stringify(body);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = this.server.startsWith('https:') ? httpsRequest : httpRequest;
      request(this.server + path, { ...options, agent: this.keptAlive(options.agent as Agent) }, resolve)
        // Node sends no length with a DELETE by itself.
        .setHeader('content-length', Buffer.byteLength(payload ?? ''))
        .on('error', reject)
        .end(payload);
    });
    const [answer, { statusCode = 0 }] = [await text(response), response];
    if (statusCode >= 300) throw new ApiError(statusCode, reasonIn(answer));
    return JSON.parse(answer);
  };

  private keptAlive(fresh: Agent): Agent {
    const nowMs = performance.now();
    if (this.kept && nowMs < this.kept.untilMs) return this.kept.agent;
    for (const socket of Object.values(this.kept?.agent.freeSockets ?? {}).flat()) socket?.destroy();
    this.kept = { agent: Object.assign(fresh, { keepAlive: true }), untilMs: nowMs + AGENT_LIFE_MS };
    return fresh;
  }
}

function defaultConfig(): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromDefault();
  } catch (cause) {
    // A YAML error goes on to quote the file, which has credentials.
    const [reason] = (cause as Error).message.split('\n');
    throw new Error(`the kubeconfig cannot be read: ${reason ?? ''}`, { cause });
  }
  return config;
}

/** A proxy in between may answer with something other than a Status. */
function reasonIn(answer: string): string {
  try {
    return (JSON.parse(answer) as { message?: string }).message ?? answer;
  } catch {
    return answer.trim();
  }
}
