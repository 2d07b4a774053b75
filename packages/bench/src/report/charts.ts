import type { TopLevelSpec } from 'vega-lite';
import { summarize } from '../statistics.ts';
import type { Side, Standing, Standings } from './standings.ts';

const SIDES: Record<Side, readonly [legend: string, colour: string]> = {
  ours: ['Geminga', '#1f6fb2'],
  synced: ['Synced peer', '#e08a1e'],
  unsynced: ['Unsynced peer', '#b8b8b8'],
};

const MEASURES: Record<string, readonly [title: string, samplesOf: (standing: Standing) => number[]]> = {
  throughput: ['Messages a second (more is better)', ({ peak }) => peak.map(({ rate }) => rate)],
  latency: [
    'p99 from publish to receipt, in ms (less is better)',
    ({ paced }) => paced.flatMap(({ receipt }) => receipt?.p99Ms ?? []),
  ],
  cpu: [
    'Server CPU for a message, in µs (less is better)',
    ({ peak }) => peak.map(({ serverUs }) => serverUs),
  ],
};

/** An SVG for each measure, by name: a panel for each workload, with medians as bars and ranges as lines. */
export async function drawCharts(tables: readonly Standings[]): Promise<Map<string, string>> {
  const { parse, View } = await import('vega');
  const { compile } = await import('vega-lite');
  const charts = new Map<string, string>();
  for (const [name, [title, samplesOf]] of Object.entries(MEASURES)) {
    const bars = tables.flatMap(({ workload, replicas, entrants }) =>
      entrants
        .filter((standing) => samplesOf(standing).length > 0)
        .map((standing) => ({
          workload,
          layout: replicas > 1 ? `${replicas} replicas` : '1 node',
          entrant: standing.name,
          side: SIDES[standing.side][0],
          ...summarize(samplesOf(standing)),
        })),
    );
    const view = new View(parse(compile(specOf(title, bars)).spec), { renderer: 'none' });
    charts.set(name, await view.toSVG());
  }
  return charts;
}

function specOf(title: string, values: object[]): TopLevelSpec {
  const y = { field: 'entrant', type: 'nominal', sort: null, title: null } as const;
  const x = (field: string) =>
    ({ field, type: 'quantitative', title: null, axis: { format: '~s', tickCount: 4 } }) as const;
  const scale = {
    domain: Object.values(SIDES).map(([legend]) => legend),
    range: Object.values(SIDES).map(([, colour]) => colour),
  };
  return {
    title,
    data: { values },
    facet: {
      row: { field: 'workload', sort: null, title: null, header: { labelFontWeight: 'bold' } },
      column: { field: 'layout', title: null, header: { labelFontWeight: 'bold' } },
    },
    spec: {
      width: 300,
      height: { step: 13 },
      layer: [
        {
          mark: 'bar',
          encoding: {
            y,
            x: x('median'),
            color: { field: 'side', scale, title: null, legend: { orient: 'top' } },
          },
        },
        { mark: { type: 'rule', opacity: 0.6 }, encoding: { y, x: x('min'), x2: { field: 'max' } } },
        {
          mark: { type: 'text', align: 'left', dx: 3, fontSize: 9 },
          encoding: { y, x: x('max'), text: { field: 'median', type: 'quantitative', format: ',.3r' } },
        },
      ],
    },
    resolve: { scale: { x: 'independent' } },
  };
}
