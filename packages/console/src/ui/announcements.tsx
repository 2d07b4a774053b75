import type { ReactNode } from 'react';
import { Store, useStore } from '../store.ts';
import { Name } from './text.tsx';

const SHOWN_MS = 8000;

const latest = new Store('');
let timer: number | undefined;

/** Says that something has been done, to the eye and to a screen reader. */
export function announce(text: string): void {
  latest.set(text);
  clearTimeout(timer);
  timer = window.setTimeout(() => latest.set(''), SHOWN_MS);
}

export function Announcements(): ReactNode {
  const text = useStore(latest);
  return (
    <aside className="announcements" aria-label="Announcements" aria-live="polite">
      {text !== '' && <Name>{text}</Name>}
    </aside>
  );
}
