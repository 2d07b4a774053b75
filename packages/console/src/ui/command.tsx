import type { ReactNode } from 'react';
import { announce } from './announcements.tsx';

/** A command for the user's own shell. */
export function Command({ children }: { children: string }): ReactNode {
  const copy = (): void => {
    navigator.clipboard.writeText(children).then(
      () => announce('Copied.'),
      () => announce('The browser would not copy it. Select it instead.'),
    );
  };
  return (
    <span className="command">
      <code>{children}</code>
      {/* A page that came over plain HTTP from another host has no clipboard. */}
      {isSecureContext && (
        <button aria-label={`Copy ${children}`} onClick={copy}>
          Copy
        </button>
      )}
    </span>
  );
}
