import { type ReactNode, useState } from 'react';
import { count } from '../text/format.ts';
import { Pager } from './pager.tsx';

interface PagedProps<Item> {
  readonly label: string;
  readonly items: readonly Item[];
  readonly size: number;
  readonly children: (items: readonly Item[], firstIndex: number) => ReactNode;
}

/** Shows a list that came whole a page at a time, since a topic can have thousands of consumers or ledgers. */
export function Paged<Item>({ label, items, size, children }: PagedProps<Item>): ReactNode {
  const [wanted, setWanted] = useState(0);
  const lastPage = Math.max(0, Math.ceil(items.length / size) - 1);
  const page = Math.min(wanted, lastPage);
  const shown = items.slice(page * size, (page + 1) * size);
  return (
    <>
      {children(shown, page * size)}
      {lastPage > 0 && (
        <Pager
          label={label}
          onPrevious={page > 0 ? () => setWanted(page - 1) : undefined}
          onNext={page < lastPage ? () => setWanted(page + 1) : undefined}
        >
          {count(page * size + 1)} to {count(page * size + shown.length)} of {count(items.length)}
        </Pager>
      )}
    </>
  );
}
