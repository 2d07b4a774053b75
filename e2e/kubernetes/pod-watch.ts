import { Program } from '../support/index.ts';

/** Follows the pods of etcd, bookies and brokers, as the API server reports each change. */
export class PodWatch {
  private readonly program: Program;

  constructor(namespace: string) {
    const fields = [
      '.metadata.name',
      '.status.conditions[?(@.type=="Ready")].status',
      '.metadata.deletionTimestamp',
    ];
    this.program = new Program([
      ...['kubectl', '-n', namespace, 'get', 'pods', '--watch'],
      '-lapp.kubernetes.io/component in (etcd,bookie,broker)',
      `-ojsonpath=${fields.map((field) => `{${field}}`).join(',')}{"\\n"}`,
    ]);
  }

  async started() {
    await this.program.printed(/etcd-2/);
  }

  /** The pods in the order in which they were stopped, and the most that were stopped and not yet back at once. */
  async finish() {
    const { stdout } = await this.program.signal('SIGTERM');
    const order: string[] = [];
    const away = new Set<string>();
    let mostAway = 0;
    for (const line of stdout.trim().split('\n')) {
      const [name = '', ready, deletedAt] = line.split(',');
      if (deletedAt && !away.has(name)) order.push(name.replace('geminga-', ''));
      if (deletedAt) away.add(name);
      else if (ready === 'True') away.delete(name);
      mostAway = Math.max(mostAway, away.size);
    }
    return { order, mostAway };
  }
}
