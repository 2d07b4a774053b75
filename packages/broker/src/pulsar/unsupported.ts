import { notImplemented } from '@geminga/protocol';
import type { Command, ProducerCommand, Schema, SubscribeCommand } from '@geminga/protocol/pulsar';
import { faultOf } from './faults.ts';
import type { Link } from './link.ts';

/* What Pulsar has and Geminga does not. Each is refused by name, in the form that its sender waits for. */

const REFUSED_COMMANDS = {
  consumerStats: ['consumer statistics', 'consumerStatsResponse'],
  watchTopicList: ['topic list watchers', 'error'],
  watchTopicListClose: ['topic list watchers', 'error'],
  coordinatorConnect: ['transactions', 'coordinatorConnectResponse'],
  newTransaction: ['transactions', 'newTransactionResponse'],
} as const;

const RAW_BYTES = 0;
const AUTO_CONSUME = 21;

type RefusedCommand = Extract<Command, { name: keyof typeof REFUSED_COMMANDS }>;

export function isRefused(command: Command): command is RefusedCommand {
  return command.name in REFUSED_COMMANDS;
}

export function refuse(link: Link, { name, body }: RefusedCommand): void {
  const [feature, response] = REFUSED_COMMANDS[name];
  link.send(response, { requestId: body.requestId, ...faultOf(notImplemented(feature)) });
}

export function checkProducerOptions(command: ProducerCommand): void {
  checkSchema(command.schema);
  if (command.accessMode) throw notImplemented('exclusive producer access');
}

export function checkSubscribeOptions(command: SubscribeCommand): void {
  checkSchema(command.schema);
  if (command.priorityLevel) throw notImplemented('consumer priorities');
  if (command.keyShared?.mode) throw notImplemented('sticky Key_Shared ranges');
  if (command.replicateSubscriptionState) throw notImplemented('replicated subscriptions');
  if (command.rollbackSeconds) throw notImplemented('starting a reader at a time');
  if (command.subscriptionProperties?.length) throw notImplemented('subscription properties');
}

export function checkSchema(schema: Schema | undefined): void {
  const type = schema?.type ?? RAW_BYTES;
  if (type !== RAW_BYTES && type !== AUTO_CONSUME) throw notImplemented('schemas: send and receive bytes');
}
