import type { Lakehouse } from '@geminga/lakehouse';
import { LeaseHolder, type MetadataContext, StoredMemberKey } from '@geminga/metadata';
import { Closer, type Metrics, type Random, randomName, type Service } from '@geminga/runtime';
import type { Tls } from '@geminga/runtime/tls';
import { ClusterView } from '../cluster/view.ts';
import { Locator } from '../ownership/locator.ts';
import { PeerChannels } from '../peers/channels.ts';
import { Offloader } from './offloader.ts';
import { offloaderRecords } from './records.ts';

export interface DedicatedOffloaderOptions extends MetadataContext {
  /** What statuses call it. */
  readonly name: string;
  readonly lakehouse: Lakehouse;
  readonly leaseTtlSeconds: number;
  readonly random: Random;
  readonly tls?: Tls | undefined;
  readonly metrics?: Metrics | undefined;
}

export interface DedicatedOffloader extends Service {
  readonly id: string;
  readonly isReady: boolean;
}

/** `geminga offloader`. While any is registered, they share the tables, and the brokers leave them alone. */
export function startOffloader(options: DedicatedOffloaderOptions): Promise<DedicatedOffloader> {
  const { metadata, clock, lakehouse, leaseTtlSeconds } = options;
  const incarnation = randomName(options.random);
  const id = `${options.name}-${incarnation}`;
  return Closer.assemble(async (parts) => {
    const view = parts.add(await ClusterView.open(options, {}));
    const memberKey = parts.add(await StoredMemberKey.open(options));
    const peers = parts.add(new PeerChannels(view.brokers, clock, { memberKey, tls: options.tls }));
    const locator = new Locator(view, { id, bundles: new Map() }, options);
    const tiering = { lakehouse, offloads: true };
    let isReady = false;
    parts.add(
      await LeaseHolder.start(options, leaseTtlSeconds, async (lease) => {
        await metadata.transact([], [offloaderRecords.put(id, { incarnation }, lease.id)]);
        const offloader = new Offloader({
          ...options,
          id,
          incarnation,
          view,
          peers,
          locator,
          tiering,
          ownTables: undefined,
        });
        isReady = true;
        return {
          close() {
            isReady = false;
            return offloader.close();
          },
        };
      }),
    );
    return {
      id,
      get isReady() {
        return isReady;
      },
      close: () => parts.close(),
    };
  });
}
