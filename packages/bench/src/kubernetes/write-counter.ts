import { command, streamOf } from './commands.ts';
import type { Release } from './release.ts';

/**
 * Counts every request to write that a release's operator makes, also those that change nothing. The API server
 * counts requests by FlowSchema, so this makes one that matches just those.
 */
export class WriteCounter {
  private constructor(private readonly name: string) {}

  static async start({ namespace }: Release): Promise<WriteCounter> {
    const verbs = ['create', 'update', 'patch', 'delete', 'deletecollection'];
    const rule = {
      subjects: [{ kind: 'ServiceAccount', serviceAccount: { namespace, name: 'geminga-operator' } }],
      resourceRules: [{ verbs, apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true }],
    };
    const schema = {
      apiVersion: 'flowcontrol.apiserver.k8s.io/v1',
      kind: 'FlowSchema',
      metadata: { name: namespace },
      spec: { matchingPrecedence: 500, priorityLevelConfiguration: { name: 'workload-low' }, rules: [rule] },
    };
    await command('kubectl', ['create', '-f-'], streamOf([schema]));
    await command('kubectl', ['wait', '--for=condition=Dangling=False', `flowschema/${namespace}`]);
    return new WriteCounter(namespace);
  }

  async count(): Promise<number> {
    const metrics = await command('kubectl', ['get', '--raw', '/metrics']);
    const line = `^apiserver_flowcontrol_dispatched_requests_total\\{flow_schema="${this.name}".* (\\S+)$`;
    return Number(new RegExp(line, 'm').exec(metrics)?.[1] ?? 0);
  }

  async close(): Promise<void> {
    await command('kubectl', ['delete', 'flowschema', this.name]);
  }
}
