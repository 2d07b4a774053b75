import { Fragment, type ReactNode, useEffect, useId } from 'react';
import { hasNavigated, hrefOf, useRoute } from '../route.ts';
import { Name } from './text.tsx';

interface PageProps {
  readonly title: string;
  /** Links to what it is in. */
  readonly within?: readonly ReactNode[];
  readonly beside?: ReactNode;
  readonly children: ReactNode;
}

export function Page({ title, within = [], beside, children }: PageProps): ReactNode {
  useEffect(() => {
    document.title = `${title} · Geminga`;
    // As a page load would, for those who go by keyboard or by ear.
    if (hasNavigated()) focusHeading();
  }, [title]);
  return (
    <>
      <div className="page-head">
        {within.length > 0 && (
          <nav aria-label="Breadcrumbs">
            {within.map((link, depth) => (
              <Fragment key={depth}>
                {link}
                <span aria-hidden>›</span>
              </Fragment>
            ))}
          </nav>
        )}
        <h1 tabIndex={-1}>
          <Name>{title}</Name>
        </h1>
        {beside}
      </div>
      {children}
    </>
  );
}

export function focusHeading(): void {
  document.querySelector('h1')?.focus();
}

export function Card({
  title,
  beside,
  children,
}: {
  title: ReactNode;
  beside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <div className="card-head">
        <h2 id={id}>{title}</h2>
        {beside}
      </div>
      {children}
    </section>
  );
}

/** Views of one thing, by their labels. Each has an address, and the first is the default. */
export function Tabs({ views }: { views: Readonly<Record<string, ReactNode>> }): ReactNode {
  const { page, query } = useRoute();
  const labels = Object.keys(views);
  const shown = labels.find((label) => label.toLowerCase() === query.tab) ?? labels[0] ?? '';
  return (
    <>
      <nav className="tabs" aria-label="Views">
        {labels.map((label) => (
          <a
            key={label}
            href={hrefOf(page, { name: query.name, tab: label.toLowerCase() })}
            aria-current={label === shown ? 'page' : undefined}
          >
            {label}
          </a>
        ))}
      </nav>
      <Fragment key={shown}>{views[shown]}</Fragment>
    </>
  );
}
