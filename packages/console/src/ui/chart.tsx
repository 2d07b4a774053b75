import { type ReactNode, useEffect, useRef, useState } from 'react';
import Plot from 'uplot';
import { useStore } from '../store.ts';
import { NONE } from '../text/format.ts';
import { shownTheme } from '../theme.ts';
import { type ChartShape, plotOptions } from './plot-options.ts';
import { Swatch } from './swatch.tsx';

interface ChartProps<Point> {
  /** A constant: another one makes a new chart. */
  readonly shape: ChartShape<Point>;
  readonly points: readonly Point[];
}

/** Lines over time. The legend has the values under the pointer, or else the latest, so it is also the text form. */
export function Chart<Point extends { readonly timeMs: number }>({
  shape,
  points,
}: ChartProps<Point>): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [plot, setPlot] = useState<Plot>();
  const [pointed, setPointed] = useState<number>();
  const theme = useStore(shownTheme);

  useEffect(() => {
    const element = frame.current;
    if (!element) return undefined;
    const made = new Plot(plotOptions(shape, element, setPointed), undefined, element);
    const resizes = new ResizeObserver(() =>
      made.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    resizes.observe(element);
    setPlot(made);
    return () => {
      resizes.disconnect();
      made.destroy();
    };
  }, [shape, theme]);

  useEffect(() => {
    const values = shape.series.map(({ valueOf }) => points.map((point) => valueOf(point) ?? null));
    plot?.setData([points.map(({ timeMs }) => timeMs / 1000), ...values]);
  }, [plot, shape, points]);

  const shown = points.at(pointed ?? -1);
  return (
    <>
      <div ref={frame} className="chart" aria-hidden />
      <dl className="legend">
        {shape.series.map(({ label, valueOf }, index) => {
          const value = shown && valueOf(shown);
          return (
            <div key={label}>
              <dt>
                <Swatch index={index} />
                {label}
              </dt>
              <dd>{value === undefined ? NONE : shape.format(value)}</dd>
            </div>
          );
        })}
      </dl>
    </>
  );
}
