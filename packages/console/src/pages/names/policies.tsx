import type { PolicyValue } from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { useAdmin } from '../../api/queries.ts';
import { Loaded } from '../../ui/loaded.tsx';
import { Card } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { Badge, Name, NameLink } from '../../ui/text.tsx';

const NARROWEST_FIRST: readonly PolicyValue['source'][] = ['topic', 'namespace', 'cluster', 'default'];

interface PoliciesProps {
  readonly level: 'namespace' | 'topic';
  readonly target: string;
  readonly namespace: string;
}

/** What is in force, with those that somebody has set at the top. */
export function Policies({ level, target, namespace }: PoliciesProps): ReactNode {
  const effective = useAdmin('getPolicies', { level, target, effective: true });
  const descriptions = useAdmin('describePolicies', {}).data?.policies;
  const rank = ({ source }: PolicyValue): number => NARROWEST_FIRST.indexOf(source);
  return (
    <Card title="Effective policies">
      <p className="muted">The narrowest level that sets a policy decides all of it. -1 is no limit.</p>
      <Loaded query={effective} what="the policies">
        {({ policies }) => (
          <Table
            label="Effective policies"
            columns={[
              {
                title: 'Policy',
                cell: ({ name }) => (
                  <>
                    {name}
                    <small>{descriptions?.find((each) => each.name === name)?.description}</small>
                  </>
                ),
              },
              { title: 'Value', cell: ({ value }) => <PolicyFields value={value} /> },
              {
                title: 'Comes from',
                cell: ({ source }) => (
                  <>
                    <Badge tone={source === 'default' ? 'plain' : 'good'}>{source}</Badge>
                    {source === 'namespace' && level === 'topic' && (
                      <small>
                        <NameLink kind="namespace" name={namespace} query={{ tab: 'policies' }} />
                      </small>
                    )}
                  </>
                ),
              },
            ]}
            rows={policies.toSorted((a, b) => rank(a) - rank(b))}
            keyOf={({ name }) => name}
          />
        )}
      </Loaded>
    </Card>
  );
}

function PolicyFields({ value }: { value: unknown }): ReactNode {
  const lines =
    typeof value === 'object' && value !== null
      ? Object.entries(value).map(([field, each]) => `${field}: ${JSON.stringify(each)}`)
      : [JSON.stringify(value)];
  return (
    <span className="chips">
      {lines.map((line) => (
        <code key={line}>
          <Name>{line}</Name>
        </code>
      ))}
    </span>
  );
}
