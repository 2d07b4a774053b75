import type { SubscriptionStats, TopicSummary } from '@geminga/protocol/admin';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/call.ts';
import { isDenial } from '../../api/queries.ts';
import { count, counted } from '../../text/format.ts';
import { ID_PATTERN, idOf, markOf } from '../../text/message-ids.ts';
import { shortNameOf } from '../../text/topic-names.ts';
import { Confirmation } from '../../ui/action.tsx';
import { Choice, Field } from '../../ui/fields.tsx';
import { Name } from '../../ui/text.tsx';
import { usePartition } from './partition-field.tsx';

interface DialogProps extends TopicSummary {
  readonly subscription: SubscriptionStats;
  readonly onClose: () => void;
}

const RESET_TARGETS = {
  earliest: 'The oldest message that is kept',
  time: 'A time',
  position: 'A message',
  latest: 'The end, which gives up the whole backlog',
};

export function ResetDialog({
  topic,
  partitions,
  subscription: { name: subscription },
  onClose,
}: DialogProps): ReactNode {
  const [target, setTarget] = useState<keyof typeof RESET_TARGETS>('earliest');
  const [time, setTime] = useState('');
  const [id, setId] = useState('');
  const [partition, partitionField] = usePartition({ topic, partitions });

  async function reset(): Promise<string> {
    if (target === 'time')
      await call('resetCursor', { topic, subscription, timeMs: new Date(time).getTime() });
    else if (target === 'position') {
      const mark = markOf(id);
      if (mark) await checkIsStored(partition, mark.position);
      await call('resetCursor', { topic: partition, subscription, ...mark });
    } else await call('resetCursor', { topic, subscription, position: target });
    return `${subscription} has been reset.`;
  }

  return (
    <Confirmation
      title={
        <>
          Reset <Name>{subscription}</Name>?
        </>
      }
      verb="Reset"
      isDangerous
      act={reset}
      onClose={onClose}
    >
      <p>
        On <Name>{shortNameOf(topic)}</Name>, all from the new position on is delivered, also what had been
        acknowledged. All before it counts as acknowledged. Its consumers reconnect.
      </p>
      <Choice legend="Deliver from" options={RESET_TARGETS} value={target} onChange={setTarget} />
      {target === 'time' && (
        <Field
          label="Published at or after"
          hint="In your time zone"
          type="datetime-local"
          step={1}
          required
          value={time}
          onValue={setTime}
        />
      )}
      {target === 'position' && (
        <>
          {partitionField}
          <Field
            label="Message id"
            hint="As the Messages view shows it"
            pattern={ID_PATTERN}
            required
            value={id}
            onValue={setId}
          />
        </>
      )}
    </Confirmation>
  );
}

/** A broker takes any id. One that is mistyped, or of another partition, can lie past the end, and give up the backlog. */
async function checkIsStored(topic: string, position: string): Promise<void> {
  try {
    const [found] = (await call('browseMessages', { topic, position, pageSize: 1 })).messages;
    if (found && markOf(idOf(found.position))?.position === position) return;
  } catch (error) {
    // A role that is limited to some subscriptions may move those, but not browse.
    if (error instanceof Error && isDenial(error)) return;
    throw error;
  }
  throw new Error(`nothing was reset: ${shortNameOf(topic)} has no message ${position}`);
}

export function SkipDialog({
  topic,
  partitions,
  subscription: { name: subscription, backlogEntries },
  onClose,
}: DialogProps): ReactNode {
  const [extent, setExtent] = useState<'oldest' | 'all'>('oldest');
  const [entries, setEntries] = useState('1');
  const [partition, partitionField] = usePartition({ topic, partitions });

  async function skip(): Promise<string> {
    const cleared = await (extent === 'all'
      ? call('clearBacklog', { topic, subscription })
      : call('skipMessages', { topic: partition, subscription, entries: Number(entries) }));
    return `${subscription} skipped ${counted(cleared.entries, 'entry', 'entries')}.`;
  }

  return (
    <Confirmation
      title={
        <>
          Skip messages of <Name>{subscription}</Name>?
        </>
      }
      verb="Skip"
      isDangerous
      act={skip}
      onClose={onClose}
    >
      <p>
        They count as acknowledged on <Name>{shortNameOf(topic)}</Name> without having been processed, and may
        then be deleted for good.
      </p>
      <Choice
        legend="Give up"
        options={{ oldest: 'The oldest entries', all: `The whole backlog, now ${count(backlogEntries)}` }}
        value={extent}
        onChange={setExtent}
      />
      {extent === 'oldest' && (
        <>
          {partitionField}
          <Field
            label="How many"
            hint="A batch of messages is one entry"
            type="number"
            min={1}
            required
            value={entries}
            onValue={setEntries}
          />
        </>
      )}
    </Confirmation>
  );
}
