import { MESSAGE_BYTES_MAX } from '../entry.ts';
import { ENSEMBLE_SIZE_MAX } from '../limits.ts';
import { PARTITIONS_MAX } from '../partitions.ts';
import { LABEL_PATTERN } from '../name-rules.ts';
import { BOTH_ZERO_OR_NEITHER, FALLING_QUORUMS, SOUND_LABEL_NAMES } from './checks.ts';
import {
  choice,
  integer,
  limit,
  maximum,
  type PolicyDefinition,
  record,
  single,
  toggle,
} from './definition.ts';
import { LAKEHOUSE } from './lakehouse.ts';
import { REPLICATION } from './replication.ts';
import {
  BACKLOG_ACTIONS,
  COMPATIBILITY_STRATEGIES,
  type DispatchRate,
  INACTIVITY_CONDITIONS,
  type Policies,
  type PolicyName,
} from './values.ts';

const bookieCount = (description: string): object => integer(description, 1, ENSEMBLE_SIZE_MAX);
const period = integer('The length of a period', 1, 86_400);
const backlogAction = choice('What happens beyond the limit', BACKLOG_ACTIONS);

const dispatchRate = (description: string): PolicyDefinition<DispatchRate> =>
  record(
    description,
    { messages: limit('Messages in a period'), bytes: limit('Bytes in a period'), periodSeconds: period },
    { messages: -1, bytes: -1, periodSeconds: 1 },
  );

/** Every policy, declared once. Inheritance, the admin APIs, the CLI and the reference page derive from it. */
export const POLICIES: { readonly [Name in PolicyName]: PolicyDefinition<Policies[Name]> } = {
  persistence: record(
    'How new messages and acknowledgements are replicated',
    {
      ensemble: bookieCount('How many bookies a ledger is spread over'),
      writeQuorum: bookieCount('How many of them are sent each entry'),
      ackQuorum: bookieCount('How many of those must sync it before it is confirmed'),
    },
    { ensemble: 3, writeQuorum: 3, ackQuorum: 2 },
    FALLING_QUORUMS,
  ),
  isolation: record(
    'Which brokers may serve the topics',
    {
      brokerLabels: {
        type: 'object',
        description: 'Only brokers that have all of these labels',
        maxProperties: 16,
        additionalProperties: { type: 'string', pattern: LABEL_PATTERN },
      },
    },
    { brokerLabels: {} },
    { levels: ['namespace', 'topic'], ...SOUND_LABEL_NAMES },
  ),
  replication: REPLICATION,
  retention: record(
    'How much is kept after every subscription has acknowledged it',
    { timeSeconds: limit('For how long'), sizeBytes: limit('Up to what size') },
    { timeSeconds: 0, sizeBytes: 0 },
    BOTH_ZERO_OR_NEITHER,
  ),
  messageTtl: record(
    'When an unacknowledged message expires',
    { seconds: limit('Counted from when it was stored or, if it is delayed, came due') },
    { seconds: -1 },
  ),
  backlogQuota: record(
    'How large the backlog of a subscription may be',
    { limitBytes: limit('Unacknowledged bytes'), action: backlogAction },
    { limitBytes: -1, action: 'producer_request_hold' },
  ),
  backlogAgeQuota: record(
    'How old the backlog of a subscription may be',
    { limitSeconds: limit('The age of its oldest message'), action: backlogAction },
    { limitSeconds: -1, action: 'producer_request_hold' },
  ),
  deduplication: toggle('Whether a message is stored once for each producer name and sequence id', false),
  autoTopicCreation: record(
    'Whether a topic is created on first use',
    {
      enabled: { type: 'boolean', description: 'Whether it is created' },
      partitions: integer('How many partitions it gets, or 0 for none', 0, PARTITIONS_MAX),
    },
    { enabled: true, partitions: 0 },
    { levels: ['cluster', 'namespace'] },
  ),
  autoSubscriptionCreation: toggle('Whether a subscription is created by its first consumer', true),
  inactiveTopics: record(
    'Whether a topic that nobody uses is deleted',
    {
      delete: { type: 'boolean', description: 'Whether it is deleted' },
      afterSeconds: integer('After how long without a client', 1),
      when: choice('What else must hold', INACTIVITY_CONDITIONS),
    },
    { delete: false, afterSeconds: 60, when: 'no_subscriptions' },
  ),
  subscriptionExpiration: record(
    'When a subscription that nobody uses is deleted',
    { seconds: limit('After how long without a consumer') },
    { seconds: -1 },
  ),
  maxUnackedMessagesPerConsumer: maximum(
    'How many unacknowledged messages a Shared or Key_Shared consumer may hold',
  ),
  maxUnackedMessagesPerSubscription: maximum(
    'How many unacknowledged messages a Shared or Key_Shared subscription may hold',
  ),
  maxProducers: maximum('How many producers may be connected'),
  maxConsumers: maximum('How many consumers and readers may be connected'),
  maxConsumersPerSubscription: maximum('How many consumers a subscription may have'),
  maxSubscriptions: maximum('How many durable subscriptions there may be'),
  maxMessageSize: record(
    'How large a message or a batch may be, unless it is chunked',
    { bytes: limit('With its metadata, as it is stored', MESSAGE_BYTES_MAX) },
    { bytes: -1 },
  ),
  publishRate: record(
    'How fast all producers together may publish',
    { messagesPerSecond: limit('Messages a second'), bytesPerSecond: limit('Bytes a second') },
    { messagesPerSecond: -1, bytesPerSecond: -1 },
  ),
  dispatchRate: dispatchRate('How fast all subscriptions together are sent messages'),
  subscriptionDispatchRate: dispatchRate('How fast each subscription is sent messages'),
  subscribeRate: record(
    'How often a consumer may subscribe under one name',
    { subscribes: limit('Times in a period'), periodSeconds: period },
    { subscribes: -1, periodSeconds: 30 },
  ),
  redeliveryCountOnDisconnect: toggle(
    'Whether a consumer that vanishes raises the redelivery count of all that it held',
    false,
  ),
  compactionThreshold: record(
    'When a topic is compacted unasked',
    { bytes: limit('Bytes published since the last compaction') },
    { bytes: -1 },
  ),
  lakehouse: LAKEHOUSE,
  schemaCompatibilityStrategy: single(
    'What a new version of a schema must be compatible with',
    choice('The strategy', COMPATIBILITY_STRATEGIES),
    'FULL',
  ),
  schemaValidationEnforced: toggle('Whether a topic that has a schema refuses producers without one', false),
  schemaAutoUpdate: toggle('Whether producers and consumers may register versions of a schema', true),
};

export const POLICY_NAMES = Object.keys(POLICIES) as readonly PolicyName[];

export function isPolicyName(text: string): text is PolicyName {
  return Object.hasOwn(POLICIES, text);
}
