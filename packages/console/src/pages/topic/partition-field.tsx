import { type ReactNode, useState } from 'react';
import { partitionOf } from '../../text/topic-names.ts';
import { Field } from '../../ui/fields.tsx';

/**
 * For the calls that need one partition. Gives its name, and the field that chooses it, which is nothing on a topic
 * without partitions. A number that is half typed or out of range leaves the choice as it was.
 */
export function usePartition({
  topic,
  partitions,
}: {
  topic: string;
  partitions: number;
}): [partition: string, field: ReactNode] {
  const [typed, setTyped] = useState('0');
  const [index, setIndex] = useState(0);
  if (partitions === 0) return [topic, null];
  function choose(text: string): void {
    setTyped(text);
    const number = text === '' ? NaN : Number(text);
    if (Number.isInteger(number) && number >= 0 && number < partitions) setIndex(number);
  }
  return [
    partitionOf(topic, index),
    <Field
      label={`Partition, 0 to ${partitions - 1}`}
      hint={typed === String(index) ? undefined : `Partition ${index} is chosen`}
      type="number"
      min={0}
      max={partitions - 1}
      required
      value={typed}
      onValue={choose}
    />,
  ];
}
