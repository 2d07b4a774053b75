import type { Caller } from '@geminga/protocol/admin';
import type { ReactNode } from 'react';
import { authorization } from './api/credentials.ts';
import { BookiesPage } from './pages/bookies/bookies-page.tsx';
import { BrokersPage } from './pages/brokers/brokers-page.tsx';
import { ListPage, NamespacePage, TenantPage } from './pages/names/name-pages.tsx';
import { OverviewPage } from './pages/overview/overview-page.tsx';
import { TopicPage } from './pages/topic/topic-page.tsx';
import { hrefOf, useRoute } from './route.ts';
import { signOut } from './sign-in.tsx';
import { useStore } from './store.ts';
import { chooseTheme, chosenTheme, THEMES } from './theme.ts';
import { Announcements } from './ui/announcements.tsx';
import { FaultBoundary } from './ui/fault-boundary.tsx';
import { Select } from './ui/fields.tsx';
import { Empty } from './ui/loaded.tsx';
import { focusHeading, Page } from './ui/page.tsx';
import { Name } from './ui/text.tsx';

const CLUSTER_SECTIONS = { overview: 'Overview', brokers: 'Brokers', bookies: 'Bookies' };
const TENANT_SECTIONS = { tenants: 'Tenants', namespaces: 'Namespaces', topics: 'Topics' };

/** The navigation, and the page that the address names. */
export function Shell({ caller }: { caller: Caller }): ReactNode {
  const route = useRoute();
  const theme = useStore(chosenTheme);
  const hasCredentials = useStore(authorization) !== undefined;
  const page = route.page || (caller.superuser ? 'overview' : 'topics');
  const name = route.query.name ?? '';
  const sections = { ...(caller.superuser && CLUSTER_SECTIONS), ...TENANT_SECTIONS };
  return (
    <div className="shell">
      <header className="sidebar">
        <button className="skip" onClick={focusHeading}>
          Skip to the page
        </button>
        <div className="brand">
          <strong>Geminga</strong>
          <small>
            Cluster <Name>{caller.cluster}</Name>
          </small>
        </div>
        <nav aria-label="Sections">
          {Object.entries(sections).map(([section, label]) => (
            <a
              key={section}
              href={hrefOf(section)}
              aria-current={[page, `${page}s`].includes(section) ? 'page' : undefined}
            >
              {label}
            </a>
          ))}
        </nav>
        <div className="session">
          <Select label="Theme" options={THEMES} value={theme} onChange={chooseTheme} />
          {caller.authenticated && (
            <p>
              Signed in as <Name>{caller.role}</Name>
            </p>
          )}
          {hasCredentials && <button onClick={signOut}>Sign out</button>}
          <p>
            {caller.version} on <Name>{caller.broker}</Name>
          </p>
        </div>
      </header>
      <main key={`${page} ${name}`}>
        <FaultBoundary>{pageAt(page, name)}</FaultBoundary>
      </main>
      <Announcements />
    </div>
  );
}

function pageAt(page: string, name: string): ReactNode {
  switch (page) {
    case 'overview':
      return <OverviewPage />;
    case 'brokers':
      return <BrokersPage />;
    case 'bookies':
      return <BookiesPage />;
    case 'tenants':
      return <ListPage kind="tenant" title="Tenants" />;
    case 'namespaces':
      return <ListPage kind="namespace" title="Namespaces" />;
    case 'topics':
      return <ListPage kind="topic" title="Topics" />;
    case 'tenant':
      return <TenantPage tenant={name} />;
    case 'namespace':
      return <NamespacePage namespace={name} />;
    case 'topic':
      return <TopicPage name={name} />;
    default:
      return (
        <Page title="No such page">
          <Empty>The console has no page at this address.</Empty>
        </Page>
      );
  }
}
