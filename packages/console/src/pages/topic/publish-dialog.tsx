import { type ReactNode, useState } from 'react';
import { call } from '../../api/call.ts';
import { useAdmin } from '../../api/queries.ts';
import { idOf } from '../../text/message-ids.ts';
import { partsOf, shortNameOf } from '../../text/topic-names.ts';
import { Action, Confirmation } from '../../ui/action.tsx';
import { Field, TextArea } from '../../ui/fields.tsx';
import { Name } from '../../ui/text.tsx';

export function PublishAction({ topic }: { topic: string }): ReactNode {
  return (
    <Action label="Publish a message…">{(close) => <PublishDialog topic={topic} onClose={close} />}</Action>
  );
}

function PublishDialog({ topic, onClose }: { topic: string; onClose: () => void }): ReactNode {
  const schema = useAdmin('listSchemas', { topic }).data?.schemas.at(-1);
  const [value, setValue] = useState('');
  const [key, setKey] = useState('');
  const [properties, setProperties] = useState('');

  async function publish(): Promise<string> {
    const { topic: partition, position } = await call('publishMessage', {
      topic,
      value,
      key: key || undefined,
      properties: parseProperties(properties),
    });
    return `Published${position ? ` as ${idOf(position)}` : ''} on ${partsOf(partition).local}.`;
  }

  const isTyped = schema && schema.type !== 'STRING' && schema.type !== 'NONE';
  return (
    <Confirmation title="Publish a test message" verb="Publish" act={publish} onClose={onClose}>
      <p>
        It is a real message: every subscription of <Name>{shortNameOf(topic)}</Name> gets it.
      </p>
      <TextArea
        label="Value"
        hint={
          isTyped
            ? `JSON, which is encoded by version ${schema.version} of its ${schema.type} schema`
            : 'Text, which is sent as UTF-8'
        }
        rows={6}
        value={value}
        onValue={setValue}
      />
      <Field label="Key" hint="Optional" value={key} onValue={setKey} />
      <TextArea
        label="Properties"
        hint="Optional: KEY=VALUE, one a line"
        rows={2}
        value={properties}
        onValue={setProperties}
      />
    </Confirmation>
  );
}

function parseProperties(text: string): Record<string, string> {
  const properties = new Map<string, string>();
  for (const [index, line] of text.split('\n').entries()) {
    if (line.trim() === '') continue;
    const equals = line.indexOf('=');
    if (equals < 1) throw new Error(`line ${index + 1} of the properties is not KEY=VALUE`);
    const key = line.slice(0, equals);
    if (properties.has(key)) throw new Error(`line ${index + 1} of the properties repeats a key`);
    properties.set(key, line.slice(equals + 1));
  }
  return Object.fromEntries(properties);
}
