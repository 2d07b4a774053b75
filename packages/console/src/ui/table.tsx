import type { ReactNode } from 'react';
import { Empty } from './loaded.tsx';
import { Paged } from './paged.tsx';

const PAGE_ROWS = 50;

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => ReactNode;
  readonly isNumber?: true;
}

interface TableProps<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly keyOf: (row: Row, index: number) => string | number;
  /** Shown in its place when there are no rows. */
  readonly empty?: ReactNode;
}

export function Table<Row>({ label, columns, rows, keyOf, empty }: TableProps<Row>): ReactNode {
  if (rows.length === 0) return empty === undefined ? null : <Empty>{empty}</Empty>;
  const cells = (Cell: 'th' | 'td', content: (column: Column<Row>) => ReactNode): ReactNode =>
    columns.map((column) => (
      <Cell key={column.title} className={column.isNumber && 'number'}>
        {content(column)}
      </Cell>
    ));
  return (
    <Paged label={label} items={rows} size={PAGE_ROWS}>
      {(shown, firstIndex) => (
        <div className="table">
          <table aria-label={label}>
            <thead>
              <tr>{cells('th', ({ title }) => title)}</tr>
            </thead>
            <tbody>
              {shown.map((row, index) => (
                <tr key={keyOf(row, firstIndex + index)}>{cells('td', ({ cell }) => cell(row))}</tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Paged>
  );
}
