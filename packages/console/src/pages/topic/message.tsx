import type { BrowsedMessage } from '@geminga/protocol/admin';
import { type ReactNode, useState } from 'react';
import { bytes, dateTime, sentence } from '../../text/format.ts';
import { indentJson } from '../../text/indent-json.ts';
import { idOf } from '../../text/message-ids.ts';
import { Facts } from '../../ui/figures.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Badge, Name, TextBlock } from '../../ui/text.tsx';
import { Properties } from './properties.tsx';

const PREVIEW_CHARACTERS = 200;

/** One line, which opens to all of it. */
export function Message({ message }: { message: BrowsedMessage }): ReactNode {
  const { position, key, format, value, problem } = message;
  const [isOpen, setIsOpen] = useState(false);
  return (
    <details className="message" onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <code>{idOf(position)}</code>
        <span className="muted">{dateTime(message.publishTimeMs)}</span>
        {key !== undefined && (
          <Badge>
            <Name>{key.slice(0, PREVIEW_CHARACTERS)}</Name>
          </Badge>
        )}
        {format !== 'json' && format !== 'text' && (
          <Badge tone={problem === undefined ? 'plain' : 'warn'}>{format}</Badge>
        )}
        <code className="preview">
          <Name>{value.slice(0, PREVIEW_CHARACTERS)}</Name>
        </code>
      </summary>
      {isOpen && <Contents message={message} />}
    </details>
  );
}

function Contents({ message }: { message: BrowsedMessage }): ReactNode {
  const { key, format, value, problem, truncated, eventTimeMs, deliverAtMs } = message;
  return (
    <>
      <Facts
        facts={{
          Key: key === undefined ? undefined : <Name>{key}</Name>,
          Producer: <Name>{message.producerName}</Name>,
          Size: bytes(message.sizeBytes),
          'Schema version': message.schemaVersion,
          'Event time': eventTimeMs === undefined ? undefined : dateTime(eventTimeMs),
          'Due at': deliverAtMs === undefined ? undefined : dateTime(deliverAtMs),
        }}
      />
      <Properties properties={message.properties} />
      {problem !== undefined && (
        <Notice tone="warn">
          <Name>{sentence(problem)}</Name>
        </Notice>
      )}
      {value !== '' && <TextBlock label="Value">{format === 'json' ? indentJson(value) : value}</TextBlock>}
      {truncated && <p className="muted">This is only its beginning. The geminga command shows all of it.</p>}
    </>
  );
}
