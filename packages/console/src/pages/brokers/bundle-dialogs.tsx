import type { Broker, Bundle } from '@geminga/protocol/admin';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/call.ts';
import { Confirmation } from '../../ui/action.tsx';
import { Checkbox, Choice, Select } from '../../ui/fields.tsx';
import { Name } from '../../ui/text.tsx';

interface DialogProps {
  readonly namespace: string;
  readonly bundle: Bundle;
  readonly onClose: () => void;
}

const CUTS = { range: 'In the middle of its range', topics: 'So that each part has half of its topics' };

export function UnloadDialog({
  namespace,
  bundle,
  brokers,
  onClose,
}: DialogProps & { brokers: readonly Broker[] }): ReactNode {
  // The map goes on changing behind the dialog. What is confirmed is what it opened with.
  const [{ range, broker: owner }] = useState(bundle);
  const [destination, setDestination] = useState('');
  const others = brokers.filter(({ id, leaving }) => id !== owner && !leaving);
  async function unload(): Promise<string> {
    const { bundles } = await call('unloadNamespace', {
      namespace,
      bundle: range,
      destinationBroker: destination || undefined,
    });
    const broker = bundles[0]?.broker;
    return broker === undefined
      ? `${range} has no owner until it is used.`
      : `${range} is now served by ${broker}.`;
  }
  return (
    <Confirmation title="Unload this bundle?" verb="Unload" act={unload} onClose={onClose}>
      <p>
        The topics in <code>{range}</code> of <Name>{namespace}</Name> are handed over. Their clients
        reconnect, and no message is lost or reordered.
      </p>
      <Select
        label="To"
        options={{
          '': 'The broker that the leader chooses',
          ...Object.fromEntries(others.map(({ id }) => [id, id])),
        }}
        value={destination}
        onChange={setDestination}
      />
    </Confirmation>
  );
}

export function SplitDialog({ namespace, bundle, onClose }: DialogProps): ReactNode {
  const [{ range }] = useState(bundle);
  const [cut, setCut] = useState<keyof typeof CUTS>('range');
  const [unload, setUnload] = useState(true);
  async function split(): Promise<string> {
    const { bundles } = await call('splitBundle', {
      namespace,
      bundle: range,
      byTopicCount: cut === 'topics',
      unload,
    });
    return `Split into ${bundles.map((part) => part.range).join(' and ')}.`;
  }
  return (
    <Confirmation title="Split this bundle?" verb="Split" act={split} onClose={onClose}>
      <p>
        <code>{range}</code> of <Name>{namespace}</Name> becomes two bundles. Its clients reconnect. Bundles
        are never merged again.
      </p>
      <Choice legend="Cut it" options={CUTS} value={cut} onChange={setCut} />
      <Checkbox label="Let the leader place the parts" checked={unload} onChange={setUnload} />
    </Confirmation>
  );
}
