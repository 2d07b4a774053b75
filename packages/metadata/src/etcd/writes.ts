import { GemingaError } from '@geminga/protocol';
import { type Condition, type Operation, type Outcome, TRANSACTION_OPERATIONS_MAX } from '../store.ts';
import { checkTransaction } from '../transaction.ts';
import type { Batching } from './batcher.ts';
import { EtcdFailure } from './failures.ts';
import type { Keyspace } from './keyspace.ts';
import { isLeaseId } from './lease.ts';
import type { Members } from './members.ts';
import {
  type Compare,
  COMPARE_CREATE_REVISION,
  COMPARE_MOD_REVISION,
  type RequestOp,
  TXN,
  type TxnRequest,
} from './wire.ts';

/** A third of etcd's limit on a request, which leaves room for prefixes and framing. */
const BATCH_BYTES_MAX = 512 * 1024;

export interface Write {
  readonly request: TxnRequest;
  readonly comparedKeys: readonly string[];
  readonly writtenKeys: readonly string[];
  readonly bytes: number;
  readonly usesLease: boolean;
}

export function prepareWrite(
  keys: Keyspace,
  conditions: readonly Condition[],
  operations: readonly Operation[],
): Write {
  const bytes = checkTransaction(conditions, operations);
  const success = operations.map((operation) => requestOf(keys, operation));
  // Without any operation, etcd would compare against one member's state, however stale.
  if (success.length === 0) success.push({ requestRange: { key: keys.encode('/'), countOnly: true } });
  return {
    request: { compare: conditions.map((condition) => compareOf(keys, condition)), success },
    comparedKeys: conditions.map(({ key }) => key),
    writtenKeys: operations.map(({ key }) => key),
    bytes,
    usesLease: operations.some((operation) => operation.kind === 'put' && operation.leaseId !== undefined),
  };
}

/**
 * Writes share a transaction in which each is nested, with its own conditions. etcd decides all of those
 * before it applies anything, so none in a batch may write a key that another compares or writes.
 */
export function writeBatching(members: Members): Batching<Write, Outcome> {
  return {
    admission: writeAdmission,
    async sendAlone({ request }) {
      const { succeeded, header } = await members.once(TXN, request);
      return { applied: succeeded, revision: header.revision.toNumber() };
    },
    async sendTogether(writes) {
      const success = writes.map(({ request }) => ({ requestTxn: request }));
      const { responses, header } = await members.once(TXN, { success, failure: declaredPut(writes) });
      const revision = header.revision.toNumber();
      return responses.map(({ responseTxn }) => ({ applied: responseTxn.succeeded, revision }));
    },
    // Not a lack of space: etcd can report that after it has applied the transaction.
    isRefusal: (error) => EtcdFailure.is(error, 'tooLarge', 'forbidden'),
  };
}

function writeAdmission(): (write: Write) => boolean {
  const [compared, written] = [new Set<string>(), new Set<string>()];
  let [count, widest, totalBytes] = [0, 0, 0];
  return ({ comparedKeys, writtenKeys, bytes }) => {
    const width = Math.max(widest, comparedKeys.length, writtenKeys.length, 1);
    // A nested transaction may be as long as what its parent leaves of the limit.
    const fits = count + 1 + width <= TRANSACTION_OPERATIONS_MAX && totalBytes + bytes <= BATCH_BYTES_MAX;
    if (count > 0 && !fits) return false;
    if (comparedKeys.some((key) => written.has(key))) return false;
    if (writtenKeys.some((key) => written.has(key) || compared.has(key))) return false;
    for (const key of comparedKeys) compared.add(key);
    for (const key of writtenKeys) written.add(key);
    [count, widest, totalBytes] = [count + 1, width, totalBytes + bytes];
    return true;
  };
}

/**
 * etcd does not look inside nested transactions when it checks its quota and a user's permissions. A put
 * in the outer failure branch, which never runs, makes a batch answer to both.
 */
function declaredPut(writes: readonly Write[]): RequestOp[] {
  const operations = writes.flatMap(({ request }) => request.success);
  const put = operations.find((operation) => 'requestPut' in operation);
  if (put) return [{ requestPut: { key: put.requestPut.key } }];
  return operations.filter((operation) => 'requestDeleteRange' in operation).slice(0, 1);
}

function compareOf(keys: Keyspace, condition: Condition): Compare {
  const key = keys.encode(condition.key);
  return 'revision' in condition
    ? { key, target: COMPARE_MOD_REVISION, modRevision: condition.revision }
    : { key, target: COMPARE_CREATE_REVISION, createRevision: condition.createRevision };
}

function requestOf(keys: Keyspace, operation: Operation): RequestOp {
  const key = keys.encode(operation.key);
  if (operation.kind === 'delete') return { requestDeleteRange: { key } };
  const { leaseId } = operation;
  // It is encoded later, when the caller may have reused its buffer.
  const value = Buffer.from(operation.value);
  if (leaseId === undefined) return { requestPut: { key, value } };
  if (isLeaseId(leaseId)) return { requestPut: { key, value, lease: leaseId } };
  throw new GemingaError('InvalidArgument', `cannot write ${operation.key}: there is no lease ${leaseId}`);
}
