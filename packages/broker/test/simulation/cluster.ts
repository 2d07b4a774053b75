import { evenBoundaries } from '@geminga/protocol';
import { Signal } from '@geminga/runtime';
import type { Broker } from '../../src/broker.ts';
import { initialiseCluster } from '../../src/cluster/initialise.ts';
import { namespaceRecords } from '../../src/cluster/records.ts';
import { Etcd } from './etcd.ts';
import { BookieHost, BrokerHost } from './hosts.ts';
import { Network } from './network.ts';
import type { Process, World } from './world.ts';

/** Bookies, then ensemble, write quorum and ack quorum. */
const LAYOUTS = [
  [3, 3, 3, 2],
  [3, 3, 3, 2],
  [4, 3, 3, 2],
  [5, 3, 3, 2],
  [4, 3, 2, 2],
  [4, 2, 2, 2],
  [5, 4, 3, 2],
  [4, 3, 3, 3],
  [3, 2, 2, 1],
] as const;

function shapeOf({ random }: World, isStorm: boolean) {
  // The narrow races need a bookie that a quorum can do without.
  const layouts = LAYOUTS.filter(([, , write, ack]) => !isStorm || (write === 3 && ack === 2));
  const [bookieCount, ensemble, writeQuorum, ackQuorum] = random.pick(layouts);
  return {
    bookieCount,
    brokerCount: random.integer(2, 3),
    persistence: { ensemble, writeQuorum, ackQuorum },
    ledgerBytesMax: random.pick([1024, 1 << 20]),
    repairDelayMs: random.pick([1000, 10_000]),
    linkTimeoutMs: isStorm ? 400 : 2000,
    // A fence is only in its segment until that is sealed.
    segmentBytes: isStorm ? 8 << 20 : 256 << 10,
    duelIntervalMs: isStorm ? 25 : 1000,
  };
}

/** The real brokers and bookies, on simulated machines. */
export class Cluster {
  readonly brokerStarted = new Signal<[broker: Broker, process: Process]>();
  readonly bookies: BookieHost[];
  readonly brokers: BrokerHost[];

  private constructor(
    readonly world: World,
    readonly network: Network,
    readonly etcd: Etcd,
    readonly shape: ReturnType<typeof shapeOf>,
  ) {
    const { bookieCount, brokerCount } = this.shape;
    this.bookies = Array.from({ length: bookieCount }, (_, at) => new BookieHost(this, `bookie-${at}`));
    this.brokers = Array.from({ length: brokerCount }, (_, at) => new BrokerHost(this, `broker-${at}`));
    world.trace('cluster', 'starts', this.shape);
  }

  static async create(world: World, isStorm: boolean) {
    const network = new Network(world);
    const etcd = await Etcd.start(world, network);
    await initialiseCluster(etcd.store, 'simulation');
    const namespace = { boundaries: evenBoundaries(2), policies: {} };
    await etcd.store.transact([], [namespaceRecords.put('public/default', namespace)]);
    return new Cluster(world, network, etcd, shapeOf(world, isStorm));
  }

  get hosts() {
    return [...this.bookies, ...this.brokers];
  }
}
