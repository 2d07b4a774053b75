import type { ReactNode } from 'react';

const COLOURS = 8;

/** The custom property that holds one of the colours which tell things apart. */
export function colourProperty(index: number): string {
  return `--series-${index % COLOURS}`;
}

export function Swatch({ index }: { index: number }): ReactNode {
  return <span className="swatch" style={{ background: `var(${colourProperty(index)})` }} />;
}
