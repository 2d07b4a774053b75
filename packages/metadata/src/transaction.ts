import { GemingaError } from '@geminga/protocol';
import { TRANSACTION_OPERATIONS_MAX, type Condition, type Operation } from './store.ts';

/** etcd's default limit on one request. */
export const TRANSACTION_BYTES_MAX = 1536 * 1024;

/** Refuses what etcd would, so that what works standalone works in a cluster. Returns the size in bytes. */
export function checkTransaction(conditions: readonly Condition[], operations: readonly Operation[]): number {
  if (Math.max(conditions.length, operations.length) > TRANSACTION_OPERATIONS_MAX) {
    throw invalid(`has more than ${TRANSACTION_OPERATIONS_MAX} conditions or operations`);
  }
  let bytes = 0;
  for (const { key } of conditions) bytes += checkKey(key);
  const written = new Set<string>();
  for (const operation of operations) {
    if (written.has(operation.key)) throw invalid(`writes ${operation.key} twice`);
    written.add(operation.key);
    bytes += checkKey(operation.key);
    if (operation.kind === 'put') bytes += operation.value.length;
  }
  if (bytes > TRANSACTION_BYTES_MAX)
    throw invalid(`has ${bytes} bytes, over the limit of ${TRANSACTION_BYTES_MAX}`);
  return bytes;
}

function checkKey(key: string): number {
  if (key === '') throw invalid('has an empty key');
  const bytes = Buffer.byteLength(key);
  // Nearly all keys are ASCII.
  if (bytes > key.length && /\p{Surrogate}/u.test(key))
    throw invalid(`has the key ${JSON.stringify(key)}, which is not valid Unicode`);
  return bytes;
}

function invalid(problem: string): GemingaError {
  return new GemingaError('InvalidArgument', `the metadata transaction ${problem}`);
}
