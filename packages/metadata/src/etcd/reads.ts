import { TRANSACTION_OPERATIONS_MAX } from '../store.ts';
import type { Batching } from './batcher.ts';
import { isOutage } from './failures.ts';
import type { Members } from './members.ts';
import { type KeyValue, RANGE, type RangeRequest, type RangeResponse, type Reply, TXN } from './wire.ts';

export interface Found {
  readonly kvs: readonly KeyValue[];
  readonly more: boolean;
  /** The store's revision when it answered. */
  readonly revision: number;
}

/** Reads share a transaction of nothing but ranges, which etcd answers without writing to its log. */
export function readBatching(members: Members): Batching<RangeRequest, Found> {
  return {
    admission() {
      let count = 0;
      return () => ++count <= TRANSACTION_OPERATIONS_MAX;
    },
    async sendAlone(range) {
      const response = await members.repeating(RANGE, range);
      return found(response, response);
    },
    async sendTogether(ranges) {
      const reply = await members.repeating(TXN, {
        success: ranges.map((requestRange) => ({ requestRange })),
      });
      return reply.responses.map(({ responseRange }) => found(responseRange, reply));
    },
    isRefusal: (error) => !isOutage(error),
  };
}

function found({ kvs, more }: RangeResponse, { header }: Reply): Found {
  return { kvs, more, revision: header.revision.toNumber() };
}
