import type { FoundName } from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { useIsSuperuser } from '../../api/caller.ts';
import { SLOW_MS, useAdmin } from '../../api/queries.ts';
import { count, NONE } from '../../text/format.ts';
import { Facts } from '../../ui/figures.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { Card, Page, Tabs } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Name, type NameKind, NameLink } from '../../ui/text.tsx';
import { BundleMap } from '../brokers/bundle-map.tsx';
import { NameSearch } from './name-search.tsx';
import { Policies } from './policies.tsx';
import { Quota } from './quota.tsx';

const PAGE_NAMES = 50;

export function ListPage({ kind, title }: { kind: NameKind; title: string }): ReactNode {
  return (
    <Page title={title}>
      <NameList kind={kind} within="" />
    </Page>
  );
}

export function TenantPage({ tenant }: { tenant: string }): ReactNode {
  return (
    <Page title={tenant}>
      <Tabs
        views={{
          Namespaces: <NameList kind="namespace" within={tenant} />,
          Topics: <NameList kind="topic" within={tenant} />,
          Quota: <Quota level="tenant" target={tenant} />,
          Access: <TenantAccess tenant={tenant} />,
        }}
      />
    </Page>
  );
}

export function NamespacePage({ namespace }: { namespace: string }): ReactNode {
  const [tenant = ''] = namespace.split('/');
  const isSuperuser = useIsSuperuser();
  return (
    <Page title={namespace} within={[<NameLink kind="tenant" name={tenant} />]}>
      <Tabs
        views={{
          Topics: <NameList kind="topic" within={namespace} />,
          Policies: <Policies level="namespace" target={namespace} namespace={namespace} />,
          Quota: <Quota level="namespace" target={namespace} />,
          ...(isSuperuser && { Bundles: <Bundles namespace={namespace} /> }),
        }}
      />
    </Page>
  );
}

/** It has no statistics, since asking for those would load every topic that it lists. */
function NameList({ kind, within }: { kind: NameKind; within: string }): ReactNode {
  const columns: Column<FoundName>[] = [
    { title: 'Name', cell: ({ name }) => <NameLink kind={kind} name={name} /> },
  ];
  if (kind === 'topic') {
    columns.push({
      title: 'Partitions',
      cell: ({ partitions }) => (partitions > 0 ? count(partitions) : NONE),
      isNumber: true,
    });
  }
  return (
    <div className="card">
      <NameSearch kind={kind} within={within} pageSize={PAGE_NAMES}>
        {(names) => <Table label={`${kind}s`} columns={columns} rows={names} keyOf={({ name }) => name} />}
      </NameSearch>
    </div>
  );
}

function TenantAccess({ tenant }: { tenant: string }): ReactNode {
  const found = useAdmin('getTenant', { tenant });
  return (
    <Card title="Access">
      <Loaded query={found} what="the tenant">
        {({ adminRoles, allowedClusters }) => (
          <Facts
            facts={{
              'Admin roles': <Name>{adminRoles.join(', ') || 'none'}</Name>,
              'Allowed clusters': <Name>{allowedClusters.join(', ') || 'all'}</Name>,
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Bundles({ namespace }: { namespace: string }): ReactNode {
  const listed = useAdmin('listBrokers', {}, SLOW_MS);
  return (
    <Card title="Bundles">
      <Loaded query={listed} what="the brokers">
        {({ brokers }) => <BundleMap namespace={namespace} brokers={brokers} />}
      </Loaded>
    </Card>
  );
}
