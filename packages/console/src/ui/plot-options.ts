import type Plot from 'uplot';
import { colourProperty } from './swatch.tsx';

/** uPlot declares this in a const enum, which a bundler cannot read. */
// eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment
const LOGARITHMIC: Plot.Scale.Distr = 3;
const SPAN_SECONDS_MIN = 30;
/** Steps at which an axis of bytes has round labels. */
const BINARY_STEPS = Array.from({ length: 50 }, (_, power) => 2 ** power);

export interface ChartShape<Point> {
  readonly series: readonly {
    readonly label: string;
    readonly valueOf: (point: Point) => number | undefined;
  }[];
  readonly format: (value: number) => string;
  readonly scale?: 'binary' | 'logarithmic';
}

/** How uPlot is to draw a shape into `element`, in the colours of its theme. */
export function plotOptions<Point>(
  { series, format, scale }: ChartShape<Point>,
  element: HTMLElement,
  onPointed: (index: number | undefined) => void,
): Plot.Options {
  const style = getComputedStyle(element);
  const colour = (property: string): string => style.getPropertyValue(property);
  const axis = {
    stroke: colour('--muted'),
    font: `11px ${style.fontFamily}`,
    grid: { stroke: colour('--line'), width: 1 },
    ticks: { show: false },
  };
  const labelled = (text: (value: number) => string) => (_: Plot, splits: (number | null)[]) =>
    splits.map((split) => (split === null ? '' : text(split)));
  return {
    width: element.clientWidth,
    height: element.clientHeight,
    padding: [10, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false } },
    hooks: { setCursor: [({ cursor }) => onPointed(cursor.idx ?? undefined)] },
    scales: {
      x: { range: (_, first, last) => timeRange(first, last) },
      y:
        scale === 'logarithmic'
          ? { distr: LOGARITHMIC, range: (_, low, high) => decades(low, high) }
          : { range: (_, __, high) => [0, Math.max(high * 1.1, 4)] },
    },
    axes: [
      {
        ...axis,
        size: 24,
        space: 80,
        values: labelled((seconds) => new Date(seconds * 1000).toLocaleTimeString('sv')),
      },
      {
        ...axis,
        size: 72,
        values: labelled(format),
        ...(scale === 'binary' && { incrs: BINARY_STEPS }),
        ...(scale === 'logarithmic' && {
          splits: (_, __, low, high) => powersOfTen(low, high),
          filter: (_, splits) => splits,
        }),
      },
    ],
    series: [
      {},
      ...series.map((_, index) => ({
        stroke: colour(colourProperty(index)),
        width: 2,
        // What is delivered is often exactly what is published, and would hide it.
        dash: index % 2 === 1 ? [6, 4] : [],
        points: { show: false, filter: lonePoints },
      })),
    ],
  };
}

/* uPlot gives null for the bounds of a scale that has no data, whatever its types say. */

function timeRange(first: number | null, last: number | null): Plot.Range.MinMax {
  const end = last ?? Date.now() / 1000;
  return [Math.min(first ?? end, end - SPAN_SECONDS_MIN), end];
}

function decades(low: number | null, high: number | null): Plot.Range.MinMax {
  return [10 ** Math.floor(Math.log10(low ?? 1)), 10 ** Math.floor(Math.log10(high ?? 10) + 1)];
}

function powersOfTen(low: number, high: number): number[] {
  const length = Math.round(Math.log10(high / low)) + 1;
  return Array.from({ length }, (_, power) => low * 10 ** power);
}

/** A value between two gaps has no line, so it gets a dot. */
function lonePoints({ data }: Plot, seriesIndex: number): number[] {
  const values = Array.from<number | null | undefined>(data[seriesIndex] ?? []);
  const has = (index: number): boolean => typeof values[index] === 'number';
  return [...values.keys()].filter((index) => has(index) && !has(index - 1) && !has(index + 1));
}
