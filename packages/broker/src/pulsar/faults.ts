import { type ErrorCode, GemingaError } from '@geminga/protocol';
import type { Fault, ServerError } from '@geminga/protocol/pulsar';
import { StorageQuotaExceeded } from '../quotas/storage-rules.ts';
import type { ClientFamily } from './client-family.ts';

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
  ProducerFenced: 'ProducerFenced',
  SubscriptionNotFound: 'SubscriptionNotFound',
  KeyRangeConflict: 'ConsumerAssignError',
  TopicTerminated: 'TopicTerminatedError',
  BacklogQuotaHeld: 'ProducerBlockedQuotaExceededError',
  BacklogQuotaExceeded: 'ProducerBlockedQuotaExceededException',
  InvalidSchema: 'IncompatibleSchema',
  IncompatibleSchema: 'IncompatibleSchema',
  Throttled: 'NotAllowedError',
  ChecksumMismatch: 'ChecksumError',
  Malformed: 'NotAllowedError',
  MessageTooLarge: 'NotAllowedError',
  NotImplemented: 'NotAllowedError',
  NotAllowed: 'NotAllowedError',
  QuotaExceeded: 'NotAllowedError',
  Unauthenticated: 'AuthenticationError',
  PermissionDenied: 'AuthorizationError',
  UnsupportedFormat: 'PersistenceError',
  DataDamaged: 'PersistenceError',
  StorageFull: 'PersistenceError',
  Closed: 'ConsumerNotFound',
  SubscriptionMoved: 'ConsumerNotFound',
  Internal: 'UnknownError',
  Unavailable: 'ServiceNotReady',
  NotOwner: 'ServiceNotReady',
  Fenced: 'ServiceNotReady',
  Timeout: 'ServiceNotReady',
  QueueFull: 'ServiceNotReady',
};

/** Where a family of clients would do the wrong thing with Pulsar's own code. */
const EXCEPTIONS: Partial<Record<ClientFamily, Partial<Record<ErrorCode, ServerError>>>> = {
  // It would ask again and again, and then report a timeout.
  cpp: { SubscriptionNotFound: 'NotAllowedError', InvalidTopicName: 'NotAllowedError' },
  // A consumer that is reconnecting would give up for good.
  go: { Throttled: 'MetadataError', QuotaExceeded: 'MetadataError' },
};

export function faultOf(error: unknown, family: ClientFamily): Fault {
  const { code, message } = GemingaError.from(error);
  if (error instanceof StorageQuotaExceeded) {
    // Go's producer would give up for good on the code that has the others fail their sends and keep trying.
    return { error: SERVER_ERRORS[family === 'go' ? 'BacklogQuotaHeld' : 'BacklogQuotaExceeded'], message };
  }
  return { error: EXCEPTIONS[family]?.[code] ?? SERVER_ERRORS[code], message };
}
