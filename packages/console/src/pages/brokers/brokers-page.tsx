import type { Broker } from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { SLOW_MS, useAdmin } from '../../api/queries.ts';
import { byteRate, bytes, count, NONE, rate } from '../../text/format.ts';
import { Meter } from '../../ui/figures.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { Swatch } from '../../ui/swatch.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Badge, Name } from '../../ui/text.tsx';
import { NameSearch } from '../names/name-search.tsx';
import { BundleMap } from './bundle-map.tsx';

/** Each is polled. */
const MAPS_SHOWN = 8;

export function BrokersPage(): ReactNode {
  const listed = useAdmin('listBrokers', {}, SLOW_MS);
  return (
    <Page title="Brokers">
      <Loaded query={listed} what="the brokers">
        {({ brokers }) => (
          <>
            <Card title="Load">
              <Table
                label="Brokers"
                columns={columnsFor(brokers)}
                rows={brokers}
                keyOf={({ id }) => id}
                empty="No broker is a member of the cluster."
              />
            </Card>
            <Card title="Bundles">
              <p className="muted">
                Each strip is a namespace’s hash range. A bundle has its broker’s colour, and is filled by its
                share of the busiest one’s messages. Choose one to unload or split it.
              </p>
              <NameSearch kind="namespace" pageSize={MAPS_SHOWN}>
                {(names) =>
                  names.map(({ name }) => <BundleMap key={name} namespace={name} brokers={brokers} />)
                }
              </NameSearch>
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function columnsFor(brokers: readonly Broker[]): Column<Broker>[] {
  return [
    {
      title: 'Broker',
      cell: (broker) => (
        <>
          <Swatch index={brokers.indexOf(broker)} />
          <Name>{broker.id}</Name> {broker.leader && <Badge>leader</Badge>}{' '}
          {broker.leaving && <Badge tone="warn">leaving</Badge>}
          <small>
            <Name>
              {Object.entries(broker.labels)
                .map((label) => label.join('='))
                .join(', ')}
            </Name>
          </small>
        </>
      ),
    },
    {
      title: 'Event loop',
      cell: ({ id, load }) => (load ? <Meter label={`Event loop of ${id}`} fraction={load.cpu} /> : NONE),
    },
    {
      title: 'Memory',
      cell: ({ load }) => (load ? `${bytes(load.memoryBytes)} of ${bytes(load.memoryBytesMax)}` : NONE),
      isNumber: true,
    },
    { title: 'Bundles', cell: ({ bundles }) => count(bundles), isNumber: true },
    { title: 'Topics in memory', cell: ({ load }) => (load ? count(load.topics) : NONE), isNumber: true },
    { title: 'Messages', cell: ({ load }) => (load ? rate(load.messagesPerSecond) : NONE), isNumber: true },
    { title: 'Bytes', cell: ({ load }) => (load ? byteRate(load.bytesPerSecond) : NONE), isNumber: true },
  ];
}
