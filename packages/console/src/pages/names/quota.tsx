import type { QuotaScope, QuotaStatus } from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { SLOW_MS, useAdmin } from '../../api/queries.ts';
import { byteRate, bytes, count, NONE, rate } from '../../text/format.ts';
import { Meter } from '../../ui/figures.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Card } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';

type Kind = readonly [field: keyof QuotaStatus['quota'], label: string, format: (value: number) => string];

const KINDS: readonly Kind[] = [
  ['publishMessagesPerSecond', 'Published messages', rate],
  ['publishBytesPerSecond', 'Published bytes', byteRate],
  ['dispatchMessagesPerSecond', 'Delivered messages', rate],
  ['dispatchBytesPerSecond', 'Delivered bytes', byteRate],
  ['storageBytes', 'Storage', bytes],
  ['topics', 'Topics', count],
  ['connections', 'Connections', count],
];

export function Quota(scope: QuotaScope): ReactNode {
  const status = useAdmin('getQuota', scope, SLOW_MS);
  return (
    <Card title="Quota">
      <Loaded query={status} what="the quota">
        {({ quota, usage }) => (
          <Table
            label="Quota"
            columns={[
              { title: 'Of', cell: ({ label }) => label },
              {
                title: 'Used',
                cell: ({ used, format }) => (used === undefined ? NONE : format(used)),
                isNumber: true,
              },
              { title: 'Limit', cell: ({ limit, format }) => format(limit), isNumber: true },
              {
                title: 'Share',
                cell: ({ label, used = 0, limit }) => <Meter label={label} fraction={used / limit} />,
              },
            ]}
            rows={KINDS.flatMap(([field, label, format]) => {
              const limit = quota[field];
              return limit === undefined ? [] : [{ label, format, limit, used: usage[field] }];
            })}
            keyOf={({ label }) => label}
            empty={`This ${scope.level} has no quota of its own.`}
          />
        )}
      </Loaded>
    </Card>
  );
}
