import { Store, useStore } from './store.ts';

/** Where the user is: `#/PAGE?KEY=VALUE`. Names go in the query, where any text is safe. */
export interface Route {
  readonly page: string;
  readonly query: Query;
}

export type Query = Readonly<Record<string, string | undefined>>;

const current = new Store(readRoute());
let navigations = 0;
addEventListener('hashchange', () => {
  navigations++;
  current.set(readRoute());
});

export function useRoute(): Route {
  return useStore(current);
}

export function hasNavigated(): boolean {
  return navigations > 0;
}

export function hrefOf(page: string, query: Query = {}): string {
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) if (value) search.set(key, value);
  return search.size > 0 ? `#/${page}?${search.toString()}` : `#/${page}`;
}

/** Changes the address without a step in the history, so that Back leaves the page and Forward restores it. */
export function amendRoute(changes: Query): void {
  const { page, query } = current.get();
  history.replaceState(null, '', hrefOf(page, { ...query, ...changes }));
  current.set(readRoute());
}

function readRoute(): Route {
  const [, page = '', search = ''] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { page, query: Object.fromEntries(new URLSearchParams(search)) };
}
