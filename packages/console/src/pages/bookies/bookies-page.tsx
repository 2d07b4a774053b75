import type { Bookie, Bookies, EvacuationProgress } from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { LIVE_MS, useAdmin } from '../../api/queries.ts';
import { bytes, count, counted, dateTime, duration, NONE, sentence } from '../../text/format.ts';
import { Figure, Figures, Progress } from '../../ui/figures.tsx';
import { Empty, Loaded } from '../../ui/loaded.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Badge, Name, NameLink } from '../../ui/text.tsx';
import { BookieState, DiskMeter, RepairNotice } from './bookie-parts.tsx';

const COLUMNS: readonly Column<Bookie>[] = [
  {
    title: 'Bookie',
    cell: ({ address, id }) => (
      <>
        <Name>{address}</Name>
        <small>
          <Name>{id}</Name>
        </small>
      </>
    ),
  },
  { title: 'Zone', cell: ({ zone }) => <Name>{zone || NONE}</Name> },
  { title: 'State', cell: (bookie) => <BookieState bookie={bookie} /> },
  { title: 'Disk', cell: (bookie) => <DiskMeter bookie={bookie} /> },
  { title: 'Used', cell: ({ running, usedBytes }) => (running ? bytes(usedBytes) : NONE), isNumber: true },
  { title: 'Free', cell: ({ running, freeBytes }) => (running ? bytes(freeBytes) : NONE), isNumber: true },
  {
    title: 'Damage',
    cell: ({ running, damagedFileCount }) =>
      damagedFileCount > 0 ? (
        <Badge tone="bad">{counted(damagedFileCount, 'file')}</Badge>
      ) : running ? (
        'none'
      ) : (
        NONE
      ),
  },
  {
    title: 'Last scrubbed',
    cell: ({ scrubbedAtMs }) => (scrubbedAtMs === undefined ? NONE : dateTime(scrubbedAtMs)),
  },
];

export function BookiesPage(): ReactNode {
  const listed = useAdmin('listBookies', {}, LIVE_MS);
  return (
    <Page title="Bookies">
      <Loaded query={listed} what="the bookies">
        {(all) => (
          <>
            <RepairNotice ledgers={all.underReplicatedLedgers} />
            <Totals {...all} />
            <Card title="Disks">
              <Table
                label="Bookies"
                columns={COLUMNS}
                rows={all.bookies}
                keyOf={({ id }) => id}
                empty="No bookie has joined yet."
              />
            </Card>
            <Card title="Repair and draining">
              <Evacuations bookies={all.bookies} />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Totals({ bookies, underReplicatedLedgers, largestEnsemble }: Bookies): ReactNode {
  const writable = bookies.filter((bookie) => bookie.writable);
  return (
    <Figures>
      <Figure
        label="Writable bookies"
        detail={largestEnsemble && `the largest ensemble has ${count(largestEnsemble.bookies)}`}
      >
        {count(writable.length)}
      </Figure>
      <Figure label="Used" detail="counting every replica">
        {bytes(bookies.reduce((sum, { usedBytes }) => sum + usedBytes, 0))}
      </Figure>
      <Figure label="Free" detail="on writable bookies">
        {bytes(writable.reduce((sum, { freeBytes }) => sum + freeBytes, 0))}
      </Figure>
      <Figure
        label="Under-replicated ledgers"
        detail={underReplicatedLedgers === undefined ? 'being counted' : undefined}
      >
        {underReplicatedLedgers === undefined ? NONE : count(underReplicatedLedgers)}
      </Figure>
    </Figures>
  );
}

function Evacuations({ bookies }: { bookies: readonly Bookie[] }): ReactNode {
  const leaving = bookies.filter(
    ({ state, running }) => state === 'draining' || (state === 'active' && !running),
  );
  if (leaving.length === 0) return <Empty>No bookie is down or draining.</Empty>;
  return leaving.map(({ id, address, state, progress }) => (
    <div key={id} className="item">
      <h3>
        {state === 'draining' ? 'Draining' : 'Repairing the replicas of'} <Name>{address}</Name>
      </h3>
      {progress ? (
        <Evacuation address={address} progress={progress} />
      ) : (
        <p>The auditor has yet to look at it.</p>
      )}
    </div>
  ));
}

function Evacuation({ address, progress }: { address: string; progress: EvacuationProgress }): ReactNode {
  const { ledgersMoved, ledgersLeft, bytesCopied, repairStartsInMs, blockers } = progress;
  return (
    <>
      <Progress
        label={`Ledgers moved from ${address}`}
        fraction={ledgersMoved / (ledgersMoved + ledgersLeft)}
      />
      <p>
        {counted(ledgersMoved, 'ledger')} moved, {count(ledgersLeft)} left, {bytes(bytesCopied)} copied.
        {repairStartsInMs > 0 &&
          ` Repair starts in ${duration(repairStartsInMs)}, unless the bookie comes back.`}
      </p>
      <Table
        label={`Ledgers that cannot leave ${address} yet`}
        columns={[
          { title: 'Held-up ledger', cell: ({ ledgerId }) => ledgerId },
          { title: 'Topic', cell: ({ topic }) => (topic ? <NameLink kind="topic" name={topic} /> : NONE) },
          { title: 'Why', cell: ({ reason }) => <Name>{sentence(reason)}</Name> },
        ]}
        rows={blockers}
        keyOf={({ ledgerId }) => ledgerId}
      />
    </>
  );
}
