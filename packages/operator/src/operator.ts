import { type Clock, Closer, type Logger, type Metrics, type Random, type Service } from '@geminga/runtime';
import { Admins } from './admins.ts';
import { controlClusters } from './cluster/controller.ts';
import { controlDeclarations } from './declarations/controller.ts';
import { KubeApi } from './kube/api.ts';
import { Connection } from './kube/connection.ts';
import { Election } from './kube/election.ts';
import { operatorMetrics } from './metrics.ts';
import { Reporter } from './reporter.ts';
import { updateCrds } from './resources/install.ts';
import { Watched } from './watched.ts';

/** Fixed, so that two operators that were installed into one namespace cannot both lead. */
const LEASE_NAME = 'geminga-operator';

export interface OperatorOptions {
  /** Those whose Clusters it runs, or `*`. By default its own. */
  readonly namespaces: readonly string[] | undefined;
  /** The one that it signs in to clusters as, in its own Kubernetes namespace. */
  readonly serviceAccount: string;
  readonly identity: string;
  readonly leaseSeconds: number;
  readonly resyncMs: number;
  readonly version: string;
  readonly onFatal: (error: Error) => void;
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
  readonly metrics: Metrics;
}

export interface Operator extends Service {
  readonly server: string;
  readonly namespaces: readonly string[];
}

/** Resolves once it is watching. It acts only from when it is elected. */
export function startOperator(options: OperatorOptions): Promise<Operator> {
  const { identity, leaseSeconds, resyncMs, clock, random, logger } = options;
  return Closer.assemble(async (parts) => {
    const { send, watch, server, namespace } = new Connection();
    const api = new KubeApi(send);
    const namespaces = options.namespaces ?? [namespace];
    await updateCrds(api, options.version, logger);

    const watched = parts.add(new Watched(namespace, namespaces, { api, watch, clock, logger }));
    const account = { namespace, name: options.serviceAccount };
    const admins = parts.add(new Admins(watched.pods, { api, account, clock }));
    const reporter = new Reporter(api, clock, logger);
    const context = { api, account, admins, reporter, clock, random, resyncMs };
    const queues = {
      cluster: controlClusters(watched, context, logger),
      declaration: controlDeclarations(watched, context, clock, logger),
    };
    await watched.start();

    // It leads from its election to its end.
    let isElected = false;
    const metered = { watched, queues, leaseName: LEASE_NAME, isLeading: () => isElected, clock };
    const onElected = (): void => {
      logger.info({ identity }, 'elected leader');
      isElected = true;
      for (const queue of Object.values(queues)) queue.start();
    };
    parts.add(
      new Election({
        api,
        namespace,
        name: LEASE_NAME,
        identity,
        leaseSeconds,
        onElected,
        onLost: options.onFatal,
        clock,
        logger,
      }),
    );
    // They close before the Lease is given up.
    parts.add({ close: () => Promise.all(Object.values(queues).map((queue) => queue.close())) });
    parts.add(options.metrics.register(operatorMetrics(metered)));
    return { server, namespaces, close: () => parts.close() };
  });
}
