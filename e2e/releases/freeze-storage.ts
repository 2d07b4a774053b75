// Fills a standalone server and a cluster, kills them, and keeps what they leave.
import { join } from 'node:path';
import { leaderRecords } from '@geminga/metadata';
import { Contents, EVENTS } from './contents.ts';
import { define, KEPT } from './definitions.ts';
import type { Expected } from './expected.ts';
import { writeJson } from './folders.ts';
import { keep } from './keep.ts';
import { filesUnder } from './packed-files.ts';
import { type Clients, peerOf, type Side, SIDES, type Site, until } from './site.ts';

const DOOMED = `${KEPT}/doomed`;

type Recorded = Awaited<ReturnType<Contents['record']>>;

export async function freezeStorage(site: Site, folder: string, python: string): Promise<void> {
  await Promise.all(SIDES.map((side) => site.start(side)));
  await site.withClients('standalone', (standalone) =>
    site.withClients('cluster', (cluster) => new Freezing(site, folder, { standalone, cluster }).run(python)),
  );
}

class Freezing {
  private readonly contents: Record<Side, Contents>;

  constructor(
    private readonly site: Site,
    private readonly folder: string,
    private readonly clients: Record<Side, Clients>,
  ) {
    this.contents = { standalone: new Contents(clients.standalone), cluster: new Contents(clients.cluster) };
  }

  async run(python: string): Promise<void> {
    const { site, contents } = this;
    const onBoth = (work: (side: Side) => Promise<void>) => Promise.all(SIDES.map(work));
    await onBoth((side) => define(this.clients[side], site.addressOf(peerOf(side))));
    await this.replicate();
    await onBoth((side) => this.fill(side, python));

    // The cluster is frozen with a backlog for its peer, and then sends it. So the copy will send it a second time.
    await site.kill('standalone');
    await contents.cluster.publish(EVENTS, [{ value: 'sent twice' }]);
    const ofCluster = await this.leaveChores();
    await keep(site, 'cluster', join(this.folder, 'cluster'));
    await onBoth((side) => site.start(side));
    contents.standalone.note(EVENTS, ['sent twice'], { isFedByPeer: true });
    await contents.standalone.arrived(EVENTS);
    await site.kill('cluster');

    // Standalone is frozen with a backlog that the cluster has never seen.
    await contents.standalone.publish(EVENTS, [{ value: 'still to be sent' }]);
    ofCluster.logs
      .find(({ topic }) => topic === EVENTS)!
      .messages.push({ value: 'still to be sent', replicatedFrom: 'standalone' });
    ofCluster.subscriptions
      .find(({ topic }) => topic === EVENTS)!
      .pending.push({ value: 'still to be sent' });
    await this.fillOpenSegment('standalone');
    const ofStandalone = await contents.standalone.record();
    await site.kill('standalone');
    await keep(site, 'standalone', join(this.folder, 'standalone'));
    this.keepExpected('cluster', ofCluster);
    this.keepExpected('standalone', ofStandalone);
  }

  private async replicate(): Promise<void> {
    const { contents, clients } = this;
    for (const side of SIDES) {
      const values = [`first from ${side}`, `second from ${side}`];
      for (const value of values) await contents[side].publish(EVENTS, [{ value }]);
      contents[peerOf(side)].note(EVENTS, values);
      await contents[peerOf(side)].arrived(EVENTS);
    }
    await contents.cluster.roam();
    await until('the subscription has followed', async () => {
      const { stats } = await clients.standalone.admin.getTopicStats({ topic: EVENTS });
      return stats.subscriptions[0]?.backlogEntries === 3;
    });
  }

  /** The first segment ends up mostly deleted, and so as an archive. The second is mostly alive, and stays. */
  private async fill(side: Side, python: string): Promise<void> {
    const { site } = this;
    const contents = this.contents[side];
    await contents.throughPulsar(python, site.pulsarUrlOf(side));
    await contents.typed();
    await contents.compacted();
    await contents.tables();
    await contents.stateful('archived');
    await contents.junk(64);
    const archives = () => filesUnder(site.directoryOf(side)).filter((path) => path.endsWith('.archive'));
    await until('each bookie has an archive', () => archives().length >= (side === 'cluster' ? 3 : 1));

    // Loading a topic after a kill fences its open ledgers.
    await this.crash(side);
    await contents.publish(`${KEPT}/from-pulsar`, [{ value: 'after a kill' }]);
    await contents.throughGrpc();
    await contents.stateful('sealed');
    await contents.junk(16);
    await contents.ballast(44);
  }

  private async fillOpenSegment(side: Side): Promise<void> {
    const contents = this.contents[side];
    await contents.publish(`${KEPT}/from-grpc`, [{ value: 'after another kill' }]);
    await contents.stateful('open');
    await contents.junk(0);
  }

  /** Ends with the cluster killed in the middle of a deletion, while one of its bookies is behind. */
  private async leaveChores(): Promise<Recorded> {
    const { site } = this;
    const contents = this.contents.cluster;
    const { admin } = this.clients.cluster;
    await this.crash('cluster');
    await site.cluster.bookies[2]!.kill();
    await this.fillOpenSegment('cluster');
    const recorded = await contents.record();
    await contents.doomedTable(DOOMED);

    await site.withMetadata('cluster', async (store) => {
      const has = async (kind: string) => (await store.list(`/${kind}/`)).items.length > 0;
      for (const kind of ['tombstone-arrears', 'audit']) await until(`etcd has ${kind}`, () => has(kind));
      // An auditor would deal with marks and tombstones at once, so we take its place and do nothing.
      const lease = await store.grantLease(60);
      await store.transact([], [leaderRecords.put('auditor', { holder: 'nobody' }, lease.id)]);
      await admin.unloadTopic({ topic: `${KEPT}/from-grpc` });
      await admin.deleteTopic({ topic: DOOMED, force: true });
      await site.kill('cluster');
      await store.revokeLease(lease.id);
    });
    return recorded;
  }

  /** Of the process that has the topics. */
  private async crash(side: Side): Promise<void> {
    const { site } = this;
    await (side === 'cluster' ? site.cluster.brokers[0]!.kill() : site.kill(side));
    await site.start(side);
  }

  private keepExpected(side: Side, recorded: Recorded): void {
    const expected: Expected = {
      frozenAtMs: Date.now(),
      peerAddress: this.site.addressOf(peerOf(side)),
      ...recorded,
    };
    writeJson(join(this.folder, side, 'expected.json'), expected);
  }
}
