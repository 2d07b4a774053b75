import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { pluralOf } from '../../../packages/operator/src/kube/objects.ts';
import { CLUSTER_SPEC, stored } from '../../../packages/operator/test/resources.ts';
import { HOST } from '../../support/index.ts';

/** Enough of Kubernetes for an operator to lead, and to find a Cluster and a pool. It forgets what is written. */
export async function startApiServer(kubeconfigFile: string) {
  const objects = [
    stored('Cluster', 'ops/main', CLUSTER_SPEC),
    stored('BrokerPool', 'ops/main', { cluster: 'main', replicas: 1 }),
  ];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url!, `http://${HOST}`);
    const [, plural, name] = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/ops)?\/([^/]+)\/?([^/]*)/.exec(
      pathname,
    )!;
    const items = objects.filter(({ kind }) => pluralOf(kind) === plural);
    if (searchParams.has('watch')) response.flushHeaders();
    else if (request.method !== 'GET')
      void text(request).then((body) => response.end(items[0] ? JSON.stringify(items[0]) : body));
    else if (!name) response.end(JSON.stringify({ items, metadata: { resourceVersion: '1' } }));
    else response.writeHead(items[0] ? 200 : 404).end(JSON.stringify(items[0] ?? {}));
  });
  await once(server.listen(0, HOST), 'listening');
  const { port } = server.address() as { port: number };
  const kubeconfig = {
    clusters: [
      { name: 'mock', cluster: { server: `http://${HOST}:${port}`, 'insecure-skip-tls-verify': true } },
    ],
    users: [{ name: 'mock', user: {} }],
    contexts: [{ name: 'mock', context: { cluster: 'mock', user: 'mock', namespace: 'ops' } }],
    'current-context': 'mock',
  };
  await writeFile(kubeconfigFile, JSON.stringify(kubeconfig));
  return {
    close() {
      server.close().closeAllConnections();
    },
  };
}
