import type { ReactNode } from 'react';
import { percent } from '../text/format.ts';
import type { Tone } from './text.tsx';

/** The few numbers that a page leads with. */
export function Figures({ children }: { children: ReactNode }): ReactNode {
  return <dl className="figures">{children}</dl>;
}

export function Figure({
  label,
  detail,
  children,
}: {
  label: string;
  detail?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="card">
      <dt>{label}</dt>
      <dd className="figure">{children}</dd>
      {detail !== undefined && <dd className="muted">{detail}</dd>}
    </div>
  );
}

/** Values by their labels. One that is undefined is left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ReactNode>> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([label, value]) =>
          value !== undefined && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** How much of something is taken. It warns as that nears all of it. */
export function Meter({ label, fraction }: { label: string; fraction: number }): ReactNode {
  const tone = fraction >= 0.9 ? 'bad' : fraction >= 0.8 ? 'warn' : 'plain';
  return <Bar role="meter" label={label} fraction={fraction} tone={tone} />;
}

export function Progress({ label, fraction }: { label: string; fraction: number }): ReactNode {
  return <Bar role="progressbar" label={label} fraction={fraction} tone="good" />;
}

interface BarProps {
  readonly role: 'meter' | 'progressbar';
  readonly label: string;
  readonly fraction: number;
  readonly tone: Tone;
}

function Bar({ role, label, fraction, tone }: BarProps): ReactNode {
  const share = Math.min(1, fraction || 0);
  return (
    <span className={`bar ${tone}`} role={role} aria-label={label} aria-valuenow={Math.round(share * 100)}>
      <span className="track">
        <span style={{ width: `${share * 100}%` }} />
      </span>
      {percent(share)}
    </span>
  );
}
