import type { TopicSummary } from '@geminga/protocol/admin';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/call.ts';
import { ID_PATTERN, idOf, markOf } from '../../text/message-ids.ts';
import { Field } from '../../ui/fields.tsx';
import { Empty, Loaded } from '../../ui/loaded.tsx';
import { Card } from '../../ui/page.tsx';
import { Pager } from '../../ui/pager.tsx';
import { Message } from './message.tsx';
import { usePartition } from './partition-field.tsx';

const TIME_PATTERN = String.raw`[2-9]\d{3}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])( ([01]\d|2[0-3])(:[0-5]\d){1,2})?`;

type Place = Readonly<{ position?: string; timeMs?: number; pageToken?: string }>;

export function Messages(summary: TopicSummary): ReactNode {
  const [partition, partitionField] = usePartition(summary);
  return (
    <Card title="Messages" beside={partitionField}>
      <Browser key={partition} topic={partition} />
    </Card>
  );
}

function Browser({ topic }: { topic: string }): ReactNode {
  const [place, setPlace] = useState<Place>({ position: 'latest' });
  const page = useQuery({
    queryKey: ['browseMessages', topic, place],
    queryFn: ({ signal }) => call('browseMessages', { topic, ...place }, signal),
    placeholderData: keepPreviousData,
    // A list that moved by itself would take away the message that is being read.
    refetchOnWindowFocus: false,
  });
  const turnTo = (pageToken: string): (() => void) | undefined =>
    pageToken === '' || page.isPlaceholderData ? undefined : () => setPlace({ pageToken });
  const goTo = (next: Place): void =>
    JSON.stringify(next) === JSON.stringify(place) ? void page.refetch() : setPlace(next);
  return (
    <div className="stack" aria-busy={page.isPlaceholderData}>
      <Places onChoose={goTo} />
      <Loaded query={page} what="the messages">
        {({ messages, olderPageToken, newerPageToken }) => {
          const hasOthers = olderPageToken !== '' || newerPageToken !== '';
          return (
            <>
              {messages.length === 0 && <Empty>No message is stored{hasOthers && ' there'}.</Empty>}
              <div>
                {messages.toReversed().map((message) => (
                  <Message key={idOf(message.position)} message={message} />
                ))}
              </div>
              {hasOthers && (
                <Pager
                  label="messages"
                  names={['Newer', 'Older']}
                  onPrevious={turnTo(newerPageToken)}
                  onNext={turnTo(olderPageToken)}
                >
                  Newest first. Looking acknowledges nothing.
                </Pager>
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}

function Places({ onChoose }: { onChoose: (place: Place) => void }): ReactNode {
  const [typed, setTyped] = useState('');
  return (
    <form
      className="toolbar"
      onSubmit={(event) => {
        event.preventDefault();
        onChoose(placeOf(typed));
      }}
    >
      <Field
        label="From an id or a time"
        placeholder="7:42 or 2024-05-01 12:00"
        title="LEDGER:ENTRY, or YYYY-MM-DD with an optional HH:MM or HH:MM:SS"
        pattern={`${ID_PATTERN}|${TIME_PATTERN}`}
        required
        value={typed}
        onValue={setTyped}
      />
      <button>Go</button>
      <button type="button" onClick={() => onChoose({ position: 'latest' })}>
        Newest
      </button>
      <button type="button" onClick={() => onChoose({ position: 'earliest' })}>
        Oldest
      </button>
    </form>
  );
}

function placeOf(typed: string): Place {
  const mark = markOf(typed);
  if (mark) return { position: mark.position };
  // A date without a time would be read in UTC.
  const [date = '', time = '00:00'] = typed.split(' ');
  return { timeMs: new Date(`${date}T${time}`).getTime() };
}
