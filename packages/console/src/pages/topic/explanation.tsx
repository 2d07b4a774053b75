import type { Finding, SubscriptionState, TopicSummary } from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { pacedFor, SLOW_MS, useAdmin } from '../../api/queries.ts';
import { count, counted, words } from '../../text/format.ts';
import { Command } from '../../ui/command.tsx';
import { Empty, Loaded } from '../../ui/loaded.tsx';
import { Card } from '../../ui/page.tsx';
import { Paged } from '../../ui/paged.tsx';
import { Badge, Name, type Tone } from '../../ui/text.tsx';

const PAGE_SUBSCRIPTIONS = 20;

const TONES: Readonly<Record<SubscriptionState, Tone>> = {
  stuck: 'bad',
  waiting: 'warn',
  moving: 'good',
  caught_up: 'good',
};

/** What `geminga explain` says. */
export function Explanation({ topic, partitions }: TopicSummary): ReactNode {
  const explained = useAdmin('explainTopic', { topic }, pacedFor(partitions, SLOW_MS));
  return (
    <Loaded query={explained} what="the explanation">
      {({ unanswered, publishing, subscriptions, omittedSubscriptions, storage }) => (
        <>
          {unanswered.length > 0 && (
            <Card title="Partitions that did not answer">
              <Findings findings={unanswered} />
            </Card>
          )}
          {publishing.length > 0 && (
            <Card title="What holds producers back">
              <Findings findings={publishing} />
            </Card>
          )}
          <Card title="Subscriptions">
            {subscriptions.length === 0 && (
              <Empty>It has no subscription. A consumer makes one when it first connects.</Empty>
            )}
            <Paged label="subscriptions" items={subscriptions} size={PAGE_SUBSCRIPTIONS}>
              {(shown) =>
                shown.map(({ name, state, backlogEntries, findings }) => (
                  <div key={name} className="item">
                    <h3>
                      <Name>{name}</Name> <Badge tone={TONES[state]}>{words(state)}</Badge>
                      <span className="muted">
                        {counted(backlogEntries, 'entry', 'entries')} in the backlog
                      </span>
                    </h3>
                    <Findings findings={findings} />
                  </div>
                ))
              }
            </Paged>
            {omittedSubscriptions > 0 && (
              <p className="muted">
                {count(omittedSubscriptions)} more are no worse off. The Clients view has them all.
              </p>
            )}
          </Card>
          <Card title="What holds its storage">
            {storage.length === 0 ? <Empty>It stores nothing.</Empty> : <Findings findings={storage} />}
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Findings({ findings }: { findings: readonly Finding[] }): ReactNode {
  return findings.map(({ text, remedies }, index) => (
    <div key={index} className="finding">
      <p>
        <Name>{text}</Name>
      </p>
      {remedies.length > 0 && (
        <ul>
          {remedies.map((remedy, place) => (
            <li key={place}>
              <Name>{remedy.text}</Name> {remedy.discards && <Badge tone="bad">gives messages up</Badge>}
              {remedy.command !== undefined && <Command>{remedy.command}</Command>}
            </li>
          ))}
        </ul>
      )}
    </div>
  ));
}
