import type { ReactNode } from 'react';
import { Table } from '../../ui/table.tsx';
import { Name } from '../../ui/text.tsx';

export function Properties({ properties }: { properties: Readonly<Record<string, string>> }): ReactNode {
  return (
    <Table
      label="Properties"
      columns={[
        { title: 'Property', cell: ([key]) => <Name>{key}</Name> },
        { title: 'Value', cell: ([, value]) => <Name>{value}</Name> },
      ]}
      rows={Object.entries(properties)}
      keyOf={([key]) => key}
    />
  );
}
