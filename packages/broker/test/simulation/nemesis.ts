import { BookieAdmin } from '@geminga/ledger';
import { brokerRecords, ownerRecords, parseBundleId } from '../../src/ownership/records.ts';
import { requestHandover } from '../../src/ownership/transfers.ts';
import type { Cluster } from './cluster.ts';
import { CALM } from './network.ts';

/** Injects faults. Each run draws a few kinds, so that each of those comes often enough to meet the others. */
export class Nemesis {
  /** A ledger survives the loss of one disk less than its ack quorum. */
  private diskLossesLeft: number;
  private hasDecommissioned = false;

  constructor(private readonly cluster: Cluster) {
    this.diskLossesLeft = cluster.shape.persistence.ackQuorum - 1;
  }

  async rage(durationMs: number) {
    const { world } = this.cluster;
    const faults = Object.entries(this.faults());
    const drawn = [world.random.pick(faults), ...faults.filter(() => world.random.chance(0.5))];
    this.changeWeather();
    for (const endMs = world.nowMs + durationMs; world.nowMs < endMs;) {
      await world.sleep(world.random.integer(50, 1200));
      const [name, inject] = world.random.pick(drawn);
      world.trace('nemesis', name, { target: await inject() });
    }
  }

  /** The worst weather, with metadata left quick so that ledgers come and go by the hundred, and one lost disk. */
  async storm(durationMs: number) {
    const { world, network, bookies, brokers } = this.cluster;
    network.sparesEtcd = true;
    network.weather = { lossChance: world.random.pick([0.1, 0.2]), delayChance: 0.6, delayMaxMs: 150 };
    const [cutOff, victim] = bookies.slice(world.random.integer(0, bookies.length - 2));
    // The ledgers that these brokers recover are never fenced on that bookie.
    for (const { host } of brokers.slice(1)) network.cuts.add(`${host}>${cutOff!.host}`);
    await world.sleep(durationMs * 0.6);
    world.trace('nemesis', 'takes a disk', { target: victim!.host });
    if (world.random.chance(0.7)) victim!.loseJournalSegments();
    else victim!.wipe();
    victim!.start();
    network.cuts.clear();
    await world.sleep(durationMs * 0.4);
  }

  heal() {
    const { world, network, etcd, hosts } = this.cluster;
    world.trace('nemesis', 'heals');
    network.weather = CALM;
    network.cuts.clear();
    etcd.process.resume();
    for (const host of hosts) {
      host.process.resume();
      host.start();
    }
  }

  private faults(): Record<string, () => unknown> {
    const { world, etcd, bookies, brokers, hosts } = this.cluster;
    const { random } = world;
    const crash = (host, how = () => host.crash()) => {
      how();
      world.after(random.pick([10, 300, 5000]) * random.next(), () => host.start());
      return host.host;
    };
    const pause = ({ process, host }) => {
      process.pause();
      world.after(random.integer(100, 7000), () => process.resume());
      return host;
    };
    const loseDisk = (how) => {
      const host = random.pick(bookies);
      return this.diskLossesLeft-- > 0 ? crash(host, () => how(host)) : 'none';
    };
    return {
      'changes the weather': () => this.changeWeather(),
      'cuts a link': () => this.cut(random.pick(brokers).host, random.pick([etcd, ...bookies]).host),
      'cuts a host off from etcd': () => this.cut(random.pick(hosts).host, etcd.host),
      'kills a broker': () => crash(random.pick(brokers)),
      "cuts a bookie's power": () => crash(random.pick(bookies)),
      "cuts every bookie's power": () => bookies.map((host) => crash(host)),
      'pauses a broker': () => pause(random.pick(brokers)),
      'pauses a bookie': () => pause(random.pick(bookies)),
      'pauses etcd': () => pause(etcd),
      'wipes a disk': () => loseDisk((host) => host.wipe()),
      'damages a disk': () => loseDisk((host) => host.loseJournalSegments()),
      'stops a broker': () => this.stop(random.pick(brokers)),
      'deposes a healthy broker behind its back': () => this.depose(random.pick(brokers).host),
      'unloads a bundle': () => this.handOver(() => ({})),
      'splits a bundle': () => this.handOver(({ from, to }) => ({ splitAt: [random.integer(from, to)] })),
      'decommissions a bookie': () => this.decommission(random.pick(bookies).host),
    };
  }

  private changeWeather() {
    const { world, network } = this.cluster;
    return (network.weather = {
      lossChance: world.random.pick([0, 0.01, 0.05]),
      delayChance: world.random.pick([0.02, 0.2, 0.6]),
      delayMaxMs: world.random.pick([20, 200, 1500]),
    });
  }

  private cut(one: string, other: string, ways = this.cluster.world.random.pick([[0], [1], [0, 1]])) {
    const { world, network } = this.cluster;
    const cuts = ways.map((way) => (way === 0 ? `${one}>${other}` : `${other}>${one}`));
    for (const cut of cuts) network.cuts.add(cut);
    world.after(world.random.integer(200, 6000), () => cuts.forEach((cut) => network.cuts.delete(cut)));
    return cuts;
  }

  private stop(host) {
    void host.stop().then(() => host.start());
    return host.host;
  }

  private async depose(brokerId: string) {
    const { etcd } = this.cluster;
    const leaseId = (await brokerRecords.get(etcd.store, brokerId))?.leaseId;
    this.cut(brokerId, etcd.host, [1]);
    if (leaseId !== undefined) void etcd.revoke(leaseId);
    return brokerId;
  }

  private async handOver(handoverOf) {
    const { world, etcd } = this.cluster;
    const owners = [...(await ownerRecords.list(etcd.store))];
    if (owners.length === 0) return 'none';
    const [bundleId, owner] = world.random.pick(owners);
    requestHandover(etcd.store, bundleId, owner, handoverOf(parseBundleId(bundleId).range)).catch(
      () => undefined,
    );
    return bundleId;
  }

  private decommission(address: string) {
    const { brokers, shape } = this.cluster;
    const broker = brokers.find((host) => host.process.state === 'running')?.broker;
    if (!broker || this.hasDecommissioned || shape.bookieCount <= shape.persistence.ensemble) return 'none';
    this.hasDecommissioned = true;
    new BookieAdmin(broker.options).decommission(address, shape.persistence.ensemble).catch(() => undefined);
    return address;
  }
}
