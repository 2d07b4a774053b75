import type { UseQueryResult } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { isDenial } from '../api/queries.ts';
import { dateTime, sentence } from '../text/format.ts';
import { Notice } from './notice.tsx';
import { Name } from './text.tsx';

interface LoadedProps<Data> {
  readonly query: UseQueryResult<Data>;
  /** Ends "Loading …". */
  readonly what: string;
  readonly children: (data: Data) => ReactNode;
}

/** Shows that a query is loading, why it failed, or its data. Data that cannot be refreshed stays, marked as old. */
export function Loaded<Data>({ query, what, children }: LoadedProps<Data>): ReactNode {
  const { data, dataUpdatedAt } = query;
  const error = useStandingError(query);
  if (data === undefined && !error) {
    return (
      <p className="loading" role="status">
        Loading {what}…
      </p>
    );
  }
  const isShown = data !== undefined && !isDenial(error);
  return (
    <>
      {error && (
        <Notice tone="bad">
          <p>
            <strong>
              {isDenial(error)
                ? `You may not see ${what}.`
                : `Could not ${isShown ? 'refresh' : 'load'} ${what}.`}
            </strong>{' '}
            <Name>{sentence(error.message)}</Name>
            {isShown && ` This is how it was at ${dateTime(dataUpdatedAt)}.`}
          </p>
          <button onClick={() => void query.refetch()}>Try again</button>
        </Notice>
      )}
      {isShown && children(data)}
    </>
  );
}

/** A query without data forgets its error each time that it asks again, which would make the notice flicker. */
function useStandingError({ error, errorUpdatedAt, dataUpdatedAt }: UseQueryResult): Error | null {
  const [last, setLast] = useState({ error, errorUpdatedAt });
  if (error && error !== last.error) setLast({ error, errorUpdatedAt });
  return (
    error ?? (errorUpdatedAt === last.errorUpdatedAt && errorUpdatedAt > dataUpdatedAt ? last.error : null)
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <p className="empty">{children}</p>;
}
