import { LABEL_PATTERN, quote } from '../name-rules.ts';
import type { PolicyDefinition } from './definition.ts';
import type { Policies, PolicyName } from './values.ts';

/* What a schema cannot say, once for the broker and once for Kubernetes. */

type Check<Name extends PolicyName> = Required<Pick<PolicyDefinition<Policies[Name]>, 'faultIn' | 'rules'>>;

export const FALLING_QUORUMS: Check<'persistence'> = {
  faultIn: ({ ensemble, writeQuorum, ackQuorum }) =>
    ensemble >= writeQuorum && writeQuorum >= ackQuorum
      ? undefined
      : `${ensemble}/${writeQuorum}/${ackQuorum} breaks the rule ensemble >= write quorum >= ack quorum`,
  rules: [
    { rule: 'self.ackQuorum <= self.writeQuorum', message: 'ackQuorum cannot be above writeQuorum' },
    { rule: 'self.writeQuorum <= self.ensemble', message: 'writeQuorum cannot be above ensemble' },
  ],
};

export const SOUND_LABEL_NAMES: Check<'isolation'> = {
  faultIn({ brokerLabels }) {
    const key = Object.keys(brokerLabels).find((candidate) => !new RegExp(LABEL_PATTERN).test(candidate));
    return key === undefined ? undefined : `${quote(key)} is not the name of a label`;
  },
  rules: [
    {
      rule: `self.brokerLabels.all(key, key.matches('${LABEL_PATTERN}'))`,
      message: 'the name of a label is made of letters, digits and - _ . /',
    },
  ],
};

const LONE_ZERO = 'a time or a size of 0 keeps nothing, so both must be 0 or neither: -1 is no limit';

export const BOTH_ZERO_OR_NEITHER: Check<'retention'> = {
  faultIn: ({ timeSeconds, sizeBytes }) =>
    (timeSeconds === 0) === (sizeBytes === 0) ? undefined : LONE_ZERO,
  rules: [{ rule: '(self.timeSeconds == 0) == (self.sizeBytes == 0)', message: LONE_ZERO }],
};
