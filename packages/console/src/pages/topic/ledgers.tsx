import type { Ledger, LedgerHold, OffloadStatus, TopicSummary } from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { pacedFor, SLOW_MS, useAdmin } from '../../api/queries.ts';
import { bytes, count, counted, dateTime, duration, NONE, sentence, words } from '../../text/format.ts';
import { wholeTopicOf } from '../../text/topic-names.ts';
import { Facts } from '../../ui/figures.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Card } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Badge, Name, type Tone } from '../../ui/text.tsx';
import { usePartition } from './partition-field.tsx';

const KINDS: Readonly<Record<Ledger['kind'], string>> = {
  data: 'messages',
  compacted: 'compacted view',
  state: 'cursors',
};
const OFFLOAD_TONES: Readonly<Record<OffloadStatus['state'], Tone>> = {
  off: 'plain',
  caught_up: 'good',
  lagging: 'warn',
  failing: 'bad',
};

const COLUMNS: readonly Column<Ledger>[] = [
  { title: 'Ledger', cell: ({ ledgerId }) => ledgerId },
  { title: 'Of', cell: ({ kind }) => KINDS[kind] },
  {
    title: 'State',
    cell: ({ state }) => (
      <Badge tone={state === 'open' ? 'good' : state === 'recovering' ? 'warn' : 'plain'}>{state}</Badge>
    ),
  },
  {
    title: 'Messages',
    cell: ({ messages }) => (messages === undefined ? NONE : count(messages)),
    isNumber: true,
  },
  {
    title: 'Size',
    cell: (ledger) => (ledger.bytes === undefined ? NONE : bytes(ledger.bytes)),
    isNumber: true,
  },
  {
    title: 'Last written',
    cell: ({ lastTimeMs }) => (lastTimeMs === undefined ? NONE : dateTime(lastTimeMs)),
  },
  { title: 'Lives', cell: (ledger) => <Whereabouts {...ledger} /> },
  { title: 'Held by', cell: ({ heldBy }) => <Name>{heldBy.map(holderOf).join(', ') || NONE}</Name> },
];

export function Ledgers(summary: TopicSummary): ReactNode {
  const [partition, partitionField] = usePartition(summary);
  const internals = useAdmin('getTopicInternals', { topic: partition }, SLOW_MS);
  return (
    <>
      <Card title="Ledgers" beside={partitionField}>
        <Loaded query={internals} what="the ledgers">
          {({ ledgers, broker }) => (
            <>
              <Facts facts={{ 'Served by': <Name>{broker}</Name> }} />
              <Table
                label="Ledgers"
                columns={COLUMNS}
                rows={ledgers}
                keyOf={({ ledgerId }) => ledgerId}
                empty="It has no ledger. The first message makes one."
              />
            </>
          )}
        </Loaded>
      </Card>
      <LakehouseTable topic={wholeTopicOf(summary.topic)} />
    </>
  );
}

function Whereabouts({ state, fragments, ensemble, writeQuorum, ackQuorum }: Ledger): ReactNode {
  if (state === 'offloaded') return 'only in the table';
  return (
    <>
      {fragments.map(({ firstEntryId, bookies }) => (
        <div key={firstEntryId}>
          {fragments.length > 1 && `from entry ${count(firstEntryId)}: `}
          <span className="chips">
            {bookies.map(({ id, address }, place) => (
              <code key={place}>
                <Name>{address || id || 'no bookie yet'}</Name>
              </code>
            ))}
          </span>
        </div>
      ))}
      <small>
        ensemble {ensemble}, written to {writeQuorum}, confirmed by {ackQuorum}
      </small>
    </>
  );
}

function holderOf({ kind, subscription, cluster }: LedgerHold): string {
  if (kind === 'open') return 'being open';
  if (kind === 'no_subscription') return 'having no subscription';
  return [kind, subscription, cluster && `to ${cluster}`].filter(Boolean).join(' ');
}

function LakehouseTable({ topic }: { topic: string }): ReactNode {
  const partitions = useAdmin('getTopic', { topic }).data?.partitions ?? 0;
  const status = useAdmin('getOffloadStatus', { topic }, pacedFor(partitions, SLOW_MS));
  return (
    <Loaded query={status} what="its table">
      {({ table, state, error, lagEntries, lagBytes, lagMs, committedAtMs }) =>
        table && (
          <Card title="Table" beside={<Badge tone={OFFLOAD_TONES[state]}>{words(state)}</Badge>}>
            {error !== undefined && (
              <Notice tone="warn">
                <Name>{sentence(error)}</Name>
              </Notice>
            )}
            <Facts
              facts={{
                Format: table.format,
                Location: <Name>{table.location}</Name>,
                'Last commit': committedAtMs === undefined ? 'none yet' : dateTime(committedAtMs),
                'Not yet in it':
                  lagEntries === 0
                    ? 'nothing'
                    : `${counted(lagEntries, 'entry', 'entries')}, ${bytes(lagBytes)}, oldest ${duration(lagMs)}`,
              }}
            />
          </Card>
        )
      }
    </Loaded>
  );
}
