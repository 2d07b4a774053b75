import type { FoundName, SearchRequest } from '@geminga/protocol/admin';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { call } from '../../api/call.ts';
import { amendRoute, useRoute } from '../../route.ts';
import { Field } from '../../ui/fields.tsx';
import { Empty, Loaded } from '../../ui/loaded.tsx';
import { Pager } from '../../ui/pager.tsx';
import { Name, type NameKind } from '../../ui/text.tsx';

const TYPING_PAUSE_MS = 200;

interface SearchProps {
  readonly kind: NameKind;
  readonly within?: string;
  readonly pageSize: number;
  readonly children: (names: readonly FoundName[]) => ReactNode;
}

/** A search box over pages of names. The broker does both, so the browser never holds more than a page. */
export function NameSearch({ kind, within = '', pageSize, children }: SearchProps): ReactNode {
  const text = useRoute().query.search ?? '';
  const [trail, setTrail] = useState({ text, tokens: [] as readonly string[] });
  if (trail.text !== text) setTrail({ text, tokens: [] });
  const { tokens } = trail;
  const request = { kind, within, text: trail.text, pageSize, pageToken: tokens.at(-1) ?? '' };
  const found = useQuery({
    queryKey: ['names', request],
    queryFn: ({ signal }) => fullPage(request, signal),
    placeholderData: keepPreviousData,
  });
  const isAsking = found.isPlaceholderData;
  return (
    <div className="stack" aria-busy={isAsking}>
      <SearchBox label={`Search ${kind}s`} text={text} />
      <Loaded query={found} what={`${kind}s`}>
        {({ names, nextPageToken }) => (
          <>
            {names.length > 0 ? (
              children(names)
            ) : (
              <Empty>{whyNone(kind, text, tokens.length > 0, isAsking)}</Empty>
            )}
            {(tokens.length > 0 || nextPageToken !== '') && (
              <Pager
                label={`${kind}s`}
                onPrevious={
                  tokens.length > 0 ? () => setTrail({ text, tokens: tokens.slice(0, -1) }) : undefined
                }
                onNext={
                  nextPageToken !== '' && !isAsking
                    ? () => setTrail({ text, tokens: [...tokens, nextPageToken] })
                    : undefined
                }
              >
                {isAsking ? 'Loading…' : `Page ${tokens.length + 1}`}
              </Pager>
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}

/** What is searched for is in the address, which follows the box once the typing pauses. */
function SearchBox({ label, text }: { label: string; text: string }): ReactNode {
  const [draft, setDraft] = useState<string>();
  useEffect(() => {
    if (draft === undefined) return undefined;
    const timer = setTimeout(() => {
      amendRoute({ search: draft });
      setDraft(undefined);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft]);
  return (
    <Field
      label={label}
      type="search"
      placeholder="Any part of the name"
      value={draft ?? text}
      onValue={setDraft}
    />
  );
}

function whyNone(kind: NameKind, text: string, isLaterPage: boolean, isAsking: boolean): ReactNode {
  if (isAsking) return 'Searching…';
  if (isLaterPage) return `There are no more ${kind}s.`;
  if (text === '') return `There are no ${kind}s here that you may see.`;
  return (
    <>
      No {kind} has “<Name>{text}</Name>” in its name.
    </>
  );
}

/** A broker answers after a bounded amount of work, so a rare match can take several calls. */
async function fullPage(
  request: SearchRequest & { pageSize: number; pageToken: string },
  signal: AbortSignal,
): Promise<{ names: FoundName[]; nextPageToken: string }> {
  const names: FoundName[] = [];
  let { pageToken } = request;
  do {
    const page = await call(
      'search',
      { ...request, pageSize: request.pageSize - names.length, pageToken },
      signal,
    );
    names.push(...page.names);
    pageToken = page.nextPageToken;
  } while (pageToken !== '' && names.length < request.pageSize);
  return { names, nextPageToken: pageToken };
}
