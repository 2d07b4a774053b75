import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '../../lab.ts';
import { openClient } from '../../load/client.ts';
import { readBack } from '../../load/numbered.ts';
import { clientSender } from '../../load/steady/client-sender.ts';
import { pythonSender } from '../../load/steady/python-sender.ts';
import type { OpenSender } from '../../load/steady/sender.ts';
import { SteadyPublisher } from '../../load/steady/steady-publisher.ts';
import { stubSender } from '../../load/steady/stub-sender.ts';
import { checkOwnsAll, nodeAt, startCluster, withAdmin } from '../../servers/cluster.ts';
import type { ClusterNode, LocalCluster } from '../../servers/local-cluster.ts';
import type { Plan } from '../scenario.ts';
import type { Fault, Stage } from './faults.ts';

const NAMESPACE = 'public/failover';
/** How long clients publish before a fault, and after they are served again. */
const STEADY_MS = 1000;
/** How long a frozen broker stays so for the sake of a client that only its own keep-alive would rescue. */
const FROZEN_MS = 8000;

/** What one client saw in one round. */
export interface Sighting {
  readonly client: string;
  readonly longestGapMs: number;
  /** It was served again only after the frozen broker had been continued. */
  readonly wasRescued: boolean;
  readonly confirmedCount: number;
  readonly repeatCount: number;
}

interface Witness {
  readonly client: string;
  readonly topic: string;
  readonly publisher: SteadyPublisher;
  /** It, or the broker that it calls, asks others about an owner that has gone silent. */
  readonly noticesSilence: boolean;
}

/** A cluster that suffers one fault after another while each kind of client publishes, and is mended in between. */
export class FailoverRig {
  private readonly readyAtMs = new Map<ClusterNode, number>();
  private topicCount = 0;

  private constructor(
    private readonly lab: Lab,
    private readonly plan: Plan,
    private readonly cluster: LocalCluster,
  ) {
    for (const broker of cluster.brokers) this.readyAtMs.set(broker, performance.now());
  }

  static async start(lab: Lab, plan: Plan): Promise<FailoverRig> {
    const rig = new FailoverRig(lab, plan, await startCluster(lab, { script: plan.script }));
    await withAdmin(nodeAt(rig.cluster.brokers, 0), (admin) =>
      admin.createNamespace({ namespace: NAMESPACE, bundles: 1 }),
    );
    return rig;
  }

  async run(fault: Fault, round: number): Promise<Sighting[]> {
    await this.mend();
    const stage = await this.setStage(fault, round);
    const witnesses = await this.startWitnesses(stage);
    await sleep(STEADY_MS * this.plan.scale);
    await withAdmin(stage.other, (admin) => checkOwnsAll(admin, stage.owner, NAMESPACE));

    await fault.inject(stage);
    const rescued = fault.freezes ? await this.outwait(stage, witnesses) : new Set();
    await Promise.all(witnesses.map(({ publisher }) => publisher.served()));
    await sleep(STEADY_MS * this.plan.scale);
    await Promise.all(witnesses.map(({ publisher }) => publisher.finish()));
    // The next round needs a lease of known phase, which a process has when it is started afresh.
    if (fault.freezes) await stage.owner.kill();

    const reader = openClient(this.lab, { url: stage.other.grpcAddress });
    const sightings = witnesses.map(async (witness) => {
      const { client, topic, publisher } = witness;
      const { longestGapMs, confirmedCount } = publisher;
      await publisher.close();
      const repeatCount = await readBack(reader, topic, confirmedCount);
      return { client, longestGapMs, wasRescued: rescued.has(witness), confirmedCount, repeatCount };
    });
    return Promise.all(sightings).finally(() => reader.close());
  }

  private async mend(): Promise<void> {
    const { bookies, brokers } = this.cluster;
    for (const node of [...bookies, ...brokers].filter(({ isRunning }) => !isRunning)) {
      this.lab.checkOpen();
      await node.start();
      this.readyAtMs.set(node, performance.now());
    }
    await this.lab.settle();
  }

  private setStage({ ownerLeads }: Fault, round: number): Promise<Stage> {
    const { cluster, plan } = this;
    const { brokers } = cluster;
    const leads = ownerLeads === 'every other round' ? round % 2 === 0 : ownerLeads;
    return withAdmin(nodeAt(brokers, 0), async (admin) => {
      const leader = await admin.getLeader();
      const at = brokers.findIndex(({ id }) => id === leader.id) + (leads ? 0 : 1);
      const [owner, other] = [nodeAt(brokers, at), nodeAt(brokers, at + 1)];
      await admin.unloadNamespace({ namespace: NAMESPACE, destinationBroker: owner.id });
      const ownerReadyAtMs = this.readyAtMs.get(owner) ?? 0;
      return {
        cluster,
        namespace: NAMESPACE,
        owner,
        other,
        ownerReadyAtMs,
        round,
        roundCount: plan.roundCount,
      };
    });
  }

  /** Each has a topic of its own, so that none finds its topic recovered for another. */
  private startWitnesses({ other }: Stage): Promise<Witness[]> {
    const start = async (
      client: string,
      noticesSilence: boolean,
      senderFor: (topic: string) => OpenSender,
    ): Promise<Witness> => {
      const topic = `persistent://${NAMESPACE}/topic-${this.topicCount++}`;
      await withAdmin(other, async (admin) => {
        await admin.createTopic({ topic });
        await admin.createSubscription({ topic, subscription: 'bench' });
      });
      this.lab.checkOpen();
      const publisher = this.lab.own(new SteadyPublisher(client));
      await publisher.start(senderFor(topic));
      return { client, topic, publisher, noticesSilence };
    };
    const python = this.plan.pythonSender;
    const pulsarUrls = this.cluster.brokers.map(({ pulsarUrl }) => pulsarUrl);
    return Promise.all([
      start('TypeScript client', true, (topic) => clientSender(this.cluster.grpcUrl, topic)),
      start('gRPC stub', true, (topic) => stubSender(other.grpcAddress, topic)),
      ...(python ? [start('Python client', false, (topic) => pythonSender(python, pulsarUrls, topic))] : []),
    ]);
  }

  /** Continues the frozen owner once all have had their chance. Returns those that were still waiting for it. */
  private async outwait({ owner }: Stage, witnesses: readonly Witness[]): Promise<Set<Witness>> {
    const waiting = new Set(witnesses);
    const timeIsUp = sleep(FROZEN_MS * this.plan.scale, undefined, { ref: false });
    await Promise.all(
      witnesses.map((witness) => {
        const served = witness.publisher.served().then(() => waiting.delete(witness));
        return witness.noticesSilence ? served : Promise.race([served, timeIsUp]);
      }),
    );
    owner.resume();
    return new Set(waiting);
  }
}
