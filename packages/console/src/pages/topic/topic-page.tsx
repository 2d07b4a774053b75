import type { TopicStats, TopicSummary } from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { LIVE_MS, pacedFor, useAdmin } from '../../api/queries.ts';
import { byteRate, bytes, count, counted, dateTime, duration, rate } from '../../text/format.ts';
import { partsOf, wholeTopicOf } from '../../text/topic-names.ts';
import { Figure, Figures } from '../../ui/figures.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Page, Tabs } from '../../ui/page.tsx';
import { Badge, NameLink } from '../../ui/text.tsx';
import { Policies } from '../names/policies.tsx';
import { Clients } from './clients.tsx';
import { Explanation } from './explanation.tsx';
import { Ledgers } from './ledgers.tsx';
import { Messages } from './messages.tsx';
import { PublishAction } from './publish-dialog.tsx';
import { Schemas } from './schemas.tsx';

export function TopicPage({ name }: { name: string }): ReactNode {
  const found = useAdmin('getTopic', { topic: name });
  // The address may have a short name, which the answer gives in full.
  const topic = found.data?.topic ?? name;
  const { tenant, namespace, local, isPersistent } = partsOf(topic);
  const whole = wholeTopicOf(topic);
  const within =
    tenant === ''
      ? []
      : [<NameLink kind="tenant" name={tenant} />, <NameLink kind="namespace" name={namespace} />];
  if (whole !== topic) within.push(<NameLink kind="topic" name={whole} />);
  return (
    <Page title={local} within={within} beside={found.data && <Traits {...found.data} />}>
      <Loaded query={found} what="the topic">
        {(summary) => (
          <>
            <Headlines {...summary} />
            <Tabs
              views={{
                Status: <Explanation {...summary} />,
                Clients: <Clients {...summary} />,
                ...(isPersistent && {
                  Messages: <Messages {...summary} />,
                  Ledgers: <Ledgers {...summary} />,
                }),
                Schemas: <Schemas topic={topic} />,
                Policies: <Policies level="topic" target={whole} namespace={namespace} />,
              }}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Traits({ topic, partitions, deleting }: TopicSummary): ReactNode {
  return (
    <>
      {partitions > 0 && <Badge>{counted(partitions, 'partition')}</Badge>}
      {!partsOf(topic).isPersistent && <Badge tone="warn">non-persistent</Badge>}
      {deleting && <Badge tone="bad">being deleted</Badge>}
      <div className="buttons">
        <PublishAction topic={topic} />
      </div>
    </>
  );
}

function Headlines({ topic, partitions }: TopicSummary): ReactNode {
  const everyMs = pacedFor(partitions, LIVE_MS);
  const asked = useAdmin('getTopicStats', { topic }, everyMs);
  return (
    <Loaded query={asked} what="its statistics">
      {({ stats }) => (
        <>
          <Figures>
            <Figure label="Published" detail={byteRate(stats.published.bytesPerSecond)}>
              {rate(stats.published.messagesPerSecond)}
            </Figure>
            <Figure label="Delivered" detail={byteRate(stats.delivered.bytesPerSecond)}>
              {rate(stats.delivered.messagesPerSecond)}
            </Figure>
            <Figure label="Largest backlog, in entries" detail={bytes(stats.backlogBytes)}>
              {count(largestBacklog(stats))}
            </Figure>
            <Figure label="Stored" detail={counted(stats.storedMessages, 'message')}>
              {bytes(stats.storedBytes)}
            </Figure>
          </Figures>
          {everyMs > LIVE_MS && (
            <p className="muted">
              As of {dateTime(asked.dataUpdatedAt)}. With this many partitions, these figures are refreshed
              every {duration(everyMs)}, and the explanation less often.
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}

function largestBacklog({ subscriptions }: TopicStats): number {
  return subscriptions.reduce(
    (most, { durable, backlogEntries }) => (durable ? Math.max(most, backlogEntries) : most),
    0,
  );
}
