import { Component, type ReactNode } from 'react';
import { sentence } from '../text/format.ts';
import { Notice } from './notice.tsx';
import { Name } from './text.tsx';

interface BoundaryState {
  readonly fault: string | undefined;
}

/** React answers an exception in rendering by emptying the page. A broker of another version could cause one. */
export class FaultBoundary extends Component<{ children: ReactNode }, BoundaryState> {
  override state: BoundaryState = { fault: undefined };

  static getDerivedStateFromError(error: unknown): BoundaryState {
    return { fault: error instanceof Error ? error.message : String(error) };
  }

  override render(): ReactNode {
    const { fault } = this.state;
    if (fault === undefined) return this.props.children;
    return (
      <Notice tone="bad">
        <p>
          <strong>The console could not show this.</strong> <Name>{sentence(fault)}</Name>
        </p>
        <button onClick={() => location.reload()}>Load it again</button>
      </Notice>
    );
  }
}
