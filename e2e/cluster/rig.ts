import { AdminClient } from '@geminga/client/admin';
import { describeWith, type LocalCluster, startCluster } from '../support/index.ts';
import { eventually, Load } from './load.ts';

export const TOPIC = 'orders';

/** A cluster for one test, with load from both doors on `TOPIC`. */
export class Rig {
  cluster!: LocalCluster;
  admin!: AdminClient;
  load!: Load;

  async start(python: string, { brokerArgs = [] as string[], ...options } = {}) {
    this.cluster = await startCluster({
      ...options,
      brokerArgs: ['--auto-balance=off', '--ledger-size=16Ki', ...brokerArgs],
    });
    this.admin = new AdminClient({ url: this.cluster.grpcUrl });
    this.load = new Load(this.cluster, TOPIC);
    await this.load.start(python);
  }

  async close() {
    this.admin.close();
    await this.load.close().finally(() => this.cluster.close());
  }

  async owner() {
    const { locations } = await this.admin.lookupTopic({ topic: TOPIC });
    return this.cluster.brokers.find(({ id }) => id === locations[0]!.broker)!;
  }

  async moveTo(broker) {
    const { bundle } = await this.admin.getBundleRange({ topic: TOPIC });
    await this.admin.unloadNamespace({ namespace: 'public/default', bundle, destinationBroker: broker.id });
  }

  /** Closes the topic's ledgers, which repair waits for, and then waits for repair. */
  async repaired() {
    await this.admin.unloadTopic({ topic: TOPIC });
    await eventually(async () => (await this.admin.listBookies()).underReplicatedLedgers === 0);
  }
}

export function describeUnderLoad(name: string, suite: (rig: Rig) => void, clusterOptions = {}) {
  describeWith('etcd', name, () => {
    describeWith('python', 'under load from both doors', (python) => {
      const rig = new Rig();
      beforeEach(() => rig.start(python, clusterOptions));
      afterEach(() => rig.close());
      suite(rig);
    });
  });
}
