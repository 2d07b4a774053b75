import type {
  ClientDetails,
  ConsumerStats,
  ProducerStats,
  ReplicationStats,
  SubscriptionStats,
  TopicSummary,
} from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { isDenial, useAdmin } from '../../api/queries.ts';
import { byteRate, bytes, count, dateTime, duration, NONE, rate, words } from '../../text/format.ts';
import { partsOf } from '../../text/topic-names.ts';
import { Action } from '../../ui/action.tsx';
import { Facts } from '../../ui/figures.tsx';
import { Empty } from '../../ui/loaded.tsx';
import { Card } from '../../ui/page.tsx';
import { Paged } from '../../ui/paged.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Badge, Name } from '../../ui/text.tsx';
import { ResetDialog, SkipDialog } from './cursor-dialogs.tsx';

const PAGE_SUBSCRIPTIONS = 10;

const CONNECTION_COLUMNS: readonly Column<{ client: ClientDetails }>[] = [
  {
    title: 'From',
    cell: ({ client: { address = NONE, version = '' } }) => (
      <>
        <Name>{address}</Name>
        <small>
          <Name>{version}</Name>
        </small>
      </>
    ),
  },
  { title: 'Since', cell: ({ client }) => dateTime(client.connectedAtMs) },
];

const CONSUMER_COLUMNS: readonly Column<ConsumerStats>[] = [
  {
    title: 'Consumer',
    cell: ({ name, blocked, active }) => (
      <>
        {name ? <Name>{name}</Name> : <span className="muted">unnamed</span>}{' '}
        {blocked && <Badge tone="bad">at its limit</Badge>} {!active && <Badge>standing by</Badge>}
      </>
    ),
  },
  ...CONNECTION_COLUMNS,
  { title: 'Permits', cell: ({ permits }) => count(permits), isNumber: true },
  { title: 'Unacknowledged', cell: ({ unackedMessages }) => count(unackedMessages), isNumber: true },
  { title: 'Delivered', cell: ({ delivered }) => rate(delivered.messagesPerSecond), isNumber: true },
];

const PRODUCER_COLUMNS: readonly Column<ProducerStats>[] = [
  { title: 'Producer', cell: ({ name }) => <Name>{name}</Name> },
  ...CONNECTION_COLUMNS,
  { title: 'Access', cell: ({ accessMode }) => words(accessMode) },
  { title: 'Messages', cell: ({ published }) => rate(published.messagesPerSecond), isNumber: true },
  { title: 'Bytes', cell: ({ published }) => byteRate(published.bytesPerSecond), isNumber: true },
];

const REPLICATION_COLUMNS: readonly Column<ReplicationStats>[] = [
  { title: 'To cluster', cell: ({ cluster }) => <Name>{cluster}</Name> },
  {
    title: 'State',
    cell: ({ connected, error = '' }) => (
      <>
        <Badge tone={error ? 'bad' : connected ? 'good' : 'plain'}>
          {connected ? 'connected' : 'not connected'}
        </Badge>
        <small>
          <Name>{error}</Name>
        </small>
      </>
    ),
  },
  { title: 'Backlog', cell: ({ backlogEntries }) => count(backlogEntries), isNumber: true },
  { title: 'Delay', cell: ({ delayMs }) => duration(delayMs), isNumber: true },
  { title: 'Sent', cell: ({ sent }) => rate(sent.messagesPerSecond), isNumber: true },
];

export function Clients(summary: TopicSummary): ReactNode {
  // The headlines above keep this fresh, and say so when it is loading or has failed.
  const { data, error } = useAdmin('getTopicStats', { topic: summary.topic });
  if (!data || isDenial(error)) return null;
  const { subscriptions, producers, replication } = data.stats;
  return (
    <>
      <Card title="Subscriptions and consumers">
        {subscriptions.length === 0 && <Empty>It has no subscription.</Empty>}
        <Paged label="subscriptions" items={subscriptions} size={PAGE_SUBSCRIPTIONS}>
          {(shown) =>
            shown.map((each) => <Subscription key={each.name} summary={summary} subscription={each} />)
          }
        </Paged>
      </Card>
      <Card title="Producers">
        <Table
          label="Producers"
          columns={PRODUCER_COLUMNS}
          rows={producers}
          keyOf={({ name }) => name}
          empty="No producer is connected."
        />
      </Card>
      {replication.length > 0 && (
        <Card title="Replication">
          <Table
            label="Replication"
            columns={REPLICATION_COLUMNS}
            rows={replication}
            keyOf={({ cluster }) => cluster}
          />
        </Card>
      )}
    </>
  );
}

function Subscription({
  summary,
  subscription,
}: {
  summary: TopicSummary;
  subscription: SubscriptionStats;
}): ReactNode {
  const { name, mode, durable, replicated, blocked, consumers } = subscription;
  const target = { ...summary, subscription };
  return (
    <div className="item" role="group" aria-label={`Subscription ${name}`}>
      <div className="card-head">
        <h3>
          <Name>{name}</Name> {mode && <Badge>{words(mode)}</Badge>} {!durable && <Badge>not durable</Badge>}{' '}
          {replicated && <Badge>replicated</Badge>} {blocked && <Badge tone="bad">at its limit</Badge>}
        </h3>
        {durable && partsOf(summary.topic).isPersistent && (
          <div className="buttons">
            <Action label="Reset…">{(close) => <ResetDialog {...target} onClose={close} />}</Action>
            <Action label="Skip…">{(close) => <SkipDialog {...target} onClose={close} />}</Action>
          </div>
        )}
      </div>
      <Facts
        facts={{
          'Backlog entries': count(subscription.backlogEntries),
          'Backlog size': bytes(subscription.backlogBytes),
          Delayed: count(subscription.delayedEntries),
          Redelivered: count(subscription.redeliveredEntries),
          Delivered: rate(subscription.delivered.messagesPerSecond),
        }}
      />
      <Table
        label={`Consumers of ${name}`}
        columns={CONSUMER_COLUMNS}
        rows={consumers}
        keyOf={(_, index) => index}
        empty="No consumer is connected."
      />
    </div>
  );
}
