import { type ErrorCode, GemingaError } from '@geminga/protocol';
import type { Fault, ServerError } from '@geminga/protocol/pulsar';

/** Clients retry most of Pulsar's codes until they time out, so lasting faults map to the few that they do not. */
const SERVER_ERRORS: Record<ErrorCode, ServerError> = {
  InvalidArgument: 'NotAllowedError',
  InvalidTopicName: 'InvalidTopicName',
  NamespaceNotFound: 'TopicNotFound',
  TopicNotFound: 'TopicNotFound',
  NotFound: 'NotAllowedError',
  AlreadyExists: 'NotAllowedError',
  ProducerBusy: 'ProducerBusy',
  ConsumerBusy: 'ConsumerBusy',
  ChecksumMismatch: 'ChecksumError',
  Malformed: 'NotAllowedError',
  MessageTooLarge: 'NotAllowedError',
  NotImplemented: 'NotAllowedError',
  NotAllowed: 'NotAllowedError',
  PermissionDenied: 'AuthorizationError',
  UnsupportedFormat: 'PersistenceError',
  DataDamaged: 'PersistenceError',
  StorageFull: 'PersistenceError',
  Closed: 'ConsumerNotFound',
  Internal: 'UnknownError',
  Unavailable: 'ServiceNotReady',
  NotOwner: 'ServiceNotReady',
  Fenced: 'ServiceNotReady',
  Timeout: 'ServiceNotReady',
  QueueFull: 'ServiceNotReady',
};

export function faultOf(error: unknown): Fault {
  const { code, message } = GemingaError.from(error);
  return { error: SERVER_ERRORS[code], message };
}
