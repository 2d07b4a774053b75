/** Where a policy can be set. Each level overrides the ones before it, a whole policy at a time. */
export type PolicyLevel = 'cluster' | 'namespace' | 'topic';

export interface Policies {
  readonly persistence: {
    readonly ensemble: number;
    readonly writeQuorum: number;
    readonly ackQuorum: number;
  };
  readonly isolation: {
    readonly brokerLabels: Readonly<Record<string, string>>;
  };
}

export type PolicyName = keyof Policies;

/** What one level sets. */
export type PolicyOverrides = Partial<Policies>;

export interface PolicyDefinition<Value> {
  readonly description: string;
  readonly levels: readonly PolicyLevel[];
  /** JSON Schema, in the subset that Kubernetes takes. */
  readonly schema: Readonly<Record<string, unknown>>;
  readonly default: Value;
  /** Says what is wrong with a value that fits the schema. */
  faultIn?(value: Value): string | undefined;
  /** What `faultIn` checks, in CEL, so that Kubernetes refuses it too. */
  readonly rules?: readonly { readonly rule: string; readonly message: string }[];
}

/** Of a label's key and of its value, as in Kubernetes. */
export const LABEL_PATTERN = '^[A-Za-z0-9]([-A-Za-z0-9_./]{0,251}[A-Za-z0-9])?$';

const bookieCount = (description: string): object => ({
  type: 'integer',
  minimum: 1,
  maximum: 32,
  description,
});

/** Every policy, declared once. Inheritance, the admin APIs, the CLI and the reference page derive from it. */
export const POLICIES: { readonly [Name in PolicyName]: PolicyDefinition<Policies[Name]> } = {
  persistence: {
    description: 'How new messages and acknowledgements are replicated',
    levels: ['cluster', 'namespace', 'topic'],
    schema: {
      type: 'object',
      required: ['ensemble', 'writeQuorum', 'ackQuorum'],
      additionalProperties: false,
      properties: {
        ensemble: bookieCount('How many bookies a ledger is spread over'),
        writeQuorum: bookieCount('How many of them are sent each entry'),
        ackQuorum: bookieCount('How many of those must sync it before it is confirmed'),
      },
    },
    default: { ensemble: 3, writeQuorum: 3, ackQuorum: 2 },
    faultIn: ({ ensemble, writeQuorum, ackQuorum }) =>
      ensemble >= writeQuorum && writeQuorum >= ackQuorum
        ? undefined
        : `${ensemble}/${writeQuorum}/${ackQuorum} breaks the rule ensemble >= write quorum >= ack quorum`,
    rules: [
      { rule: 'self.ackQuorum <= self.writeQuorum', message: 'ackQuorum cannot be above writeQuorum' },
      { rule: 'self.writeQuorum <= self.ensemble', message: 'writeQuorum cannot be above ensemble' },
    ],
  },
  isolation: {
    description: 'Which brokers may serve the topics',
    levels: ['namespace', 'topic'],
    schema: {
      type: 'object',
      required: ['brokerLabels'],
      additionalProperties: false,
      properties: {
        brokerLabels: {
          type: 'object',
          description: 'Only brokers that have all of these labels',
          maxProperties: 16,
          additionalProperties: { type: 'string', pattern: LABEL_PATTERN },
        },
      },
    },
    default: { brokerLabels: {} },
    faultIn({ brokerLabels }) {
      const key = Object.keys(brokerLabels).find((candidate) => !new RegExp(LABEL_PATTERN).test(candidate));
      return key === undefined ? undefined : `${JSON.stringify(key)} is not the name of a label`;
    },
    rules: [
      {
        rule: `self.brokerLabels.all(key, key.matches('${LABEL_PATTERN}'))`,
        message: 'the name of a label is made of letters, digits and - _ . /',
      },
    ],
  },
};

export const POLICY_NAMES = Object.keys(POLICIES) as readonly PolicyName[];

export function isPolicyName(text: string): text is PolicyName {
  return Object.hasOwn(POLICIES, text);
}

/** Takes the levels from the widest to the narrowest. */
export function effectivePolicy<Name extends PolicyName>(
  name: Name,
  levels: readonly (PolicyOverrides | undefined)[],
): Policies[Name] {
  const value = levels.findLast((level) => level?.[name] !== undefined)?.[name];
  return value ?? POLICIES[name].default;
}
