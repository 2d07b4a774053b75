import { escapeControls } from '@geminga/protocol/name-rules';
import type { ReactNode } from 'react';
import { hrefOf, type Query } from '../route.ts';
import { shortNameOf } from '../text/topic-names.ts';

export type NameKind = 'tenant' | 'namespace' | 'topic';
export type Tone = 'good' | 'warn' | 'bad' | 'plain';

/** A user's text within a line. It cannot hide anything, or reorder what is around it. */
export function Name({ children }: { children: string }): ReactNode {
  return <bdi className="name">{escapeControls(children)}</bdi>;
}

/** A user's text of several lines. It can be focused, so that keys scroll it. */
export function TextBlock({ label, children }: { label: string; children: string }): ReactNode {
  return (
    <pre tabIndex={0} role="group" aria-label={label}>
      {children.replace(/[^\n\t]+/g, escapeControls)}
    </pre>
  );
}

export function NameLink({ kind, name, query }: { kind: NameKind; name: string; query?: Query }): ReactNode {
  return (
    <a href={hrefOf(kind, { name, ...query })}>
      <Name>{kind === 'topic' ? shortNameOf(name) : name}</Name>
    </a>
  );
}

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}
