import { peerService } from '@geminga/protocol/grpc';
import type { OffloadDemand } from '@geminga/topic';
import type { BrokerRecord } from '../ownership/records.ts';
import type { OffloaderContext } from './context.ts';

/** Asks the brokers what their partitions want. One that is slow to answer holds up nobody. */
export class Demands {
  private readonly byBroker = new Map<string, readonly OffloadDemand[]>();
  private readonly beingAsked = new Set<string>();

  constructor(private readonly context: OffloaderContext) {}

  /** The latest answers, by table id. `askOthers` is false if this broker has all the partitions that matter. */
  poll(askOthers: boolean): Map<string, OffloadDemand[]> {
    const { id, view, ownTables } = this.context;
    for (const brokerId of this.byBroker.keys())
      if (!askOthers || !view.brokers.records.has(brokerId)) this.byBroker.delete(brokerId);
    for (const [brokerId, { value }] of askOthers ? view.brokers.records : [])
      if (brokerId !== id && !this.beingAsked.has(brokerId)) void this.ask(brokerId, value);

    const byTable = new Map<string, OffloadDemand[]>();
    for (const demand of [ownTables?.demandsFor(id) ?? [], ...this.byBroker.values()].flat()) {
      const demands = byTable.get(demand.tableId) ?? [];
      demands.push(demand);
      byTable.set(demand.tableId, demands);
    }
    return byTable;
  }

  private async ask(brokerId: string, broker: BrokerRecord): Promise<void> {
    const { id, peers, logger } = this.context;
    this.beingAsked.add(brokerId);
    try {
      const { demands } = await peers.to(broker).ask(peerService.listOffloadDemands, { committer: id });
      this.byBroker.set(brokerId, demands);
    } catch (err) {
      this.byBroker.delete(brokerId);
      logger.debug({ err, broker: brokerId }, 'a broker could not be asked what to offload');
    }
    this.beingAsked.delete(brokerId);
  }
}
