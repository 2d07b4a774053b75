import type { ReactNode } from 'react';

interface PagerProps {
  readonly label: string;
  /** Undefined at that end. */
  readonly onPrevious: (() => void) | undefined;
  readonly onNext: (() => void) | undefined;
  readonly names?: readonly [previous: string, next: string];
  readonly children?: ReactNode;
}

export function Pager({
  label,
  onPrevious,
  onNext,
  names = ['Previous', 'Next'],
  children,
}: PagerProps): ReactNode {
  // A button that is `disabled` would drop the focus on the last page.
  return (
    <div className="pager" role="group" aria-label={`Pages of ${label}`}>
      <span className="muted" aria-live="polite">
        {children}
      </span>
      <button type="button" aria-disabled={!onPrevious} onClick={onPrevious}>
        {names[0]}
      </button>
      <button type="button" aria-disabled={!onNext} onClick={onNext}>
        {names[1]}
      </button>
    </div>
  );
}
