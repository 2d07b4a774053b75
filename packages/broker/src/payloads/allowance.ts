import { GemingaError } from '@geminga/protocol';

/** In one message. Nulls, empty lists and defaults take no bytes, so its size does not bound them. */
export const VALUES_MAX = 200_000;

/** Throws once the allowance is used up. */
export type Spend = (values: number) => void;

export function newAllowance(): Spend {
  let left = VALUES_MAX;
  return (values) => {
    left -= values;
    if (left < 0) throw new GemingaError('MessageTooLarge', `it has more than ${VALUES_MAX} values`);
  };
}
