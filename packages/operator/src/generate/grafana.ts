/* As much of Grafana's dashboard format as ours needs. */

export const DATA_SOURCE = { type: 'prometheus', uid: '${datasource}' };

const GRID_COLUMNS = 24;
const HEIGHTS = { stat: 4, timeseries: 8 };

export interface Panel {
  readonly title: string;
  readonly description: string;
  /** By Grafana's name for it. */
  readonly unit: 'short' | 's' | 'bytes' | 'Bps' | 'cps' | 'percentunit';
  /** Each by its legend. */
  readonly queries: Readonly<Record<string, string>>;
  /** Where a figure turns red. */
  readonly alarming?: number;
}

export interface Section {
  readonly title: string;
  readonly type: keyof typeof HEIGHTS;
  /** The panels of a line share its width. */
  readonly lines: readonly (readonly Panel[])[];
}

export function panelsOf(sections: readonly Section[]): object[] {
  const panels: object[] = [];
  let y = 0;
  for (const { title, type, lines } of sections) {
    const gridPos = { x: 0, y: y++, w: GRID_COLUMNS, h: 1 };
    panels.push({ type: 'row', title, collapsed: false, panels: [], gridPos });
    for (const line of lines) {
      const [w, h] = [Math.floor(GRID_COLUMNS / line.length), HEIGHTS[type]];
      panels.push(...line.map((panel, at) => ({ ...panelOf(type, panel), gridPos: { x: at * w, y, w, h } })));
      y += h;
    }
  }
  return panels.map((panel, index) => ({ id: index + 1, ...panel }));
}

/** A choice among the values that `label` has in `series`. */
export function variableOf(name: string, label: string, series: string): object {
  return {
    type: 'query',
    name,
    label: name.charAt(0).toUpperCase() + name.slice(1),
    datasource: DATA_SOURCE,
    query: `label_values(${series}, ${label})`,
    // Whenever the time range changes, and in alphabetical order.
    refresh: 2,
    sort: 1,
  };
}

function panelOf(type: Section['type'], { title, description, unit, queries, alarming }: Panel): object {
  const isStat = type === 'stat';
  const steps = [{ color: 'text', value: null }, ...(alarming ? [{ color: 'red', value: alarming }] : [])];
  const look = isStat
    ? { color: { mode: 'thresholds' }, thresholds: { mode: 'absolute', steps } }
    : { color: { mode: 'palette-classic' }, custom: { fillOpacity: 10, showPoints: 'never' } };
  return {
    type,
    title,
    description,
    datasource: DATA_SOURCE,
    targets: Object.entries(queries).map(([legendFormat, expr], index) => ({
      refId: String.fromCharCode('A'.charCodeAt(0) + index),
      expr,
      legendFormat,
      // Or a figure would outlive its server.
      instant: isStat,
      range: !isStat,
    })),
    fieldConfig: { defaults: { unit, min: 0, ...look }, overrides: [] },
    options: isStat
      ? { reduceOptions: { calcs: ['lastNotNull'] }, colorMode: 'value', graphMode: 'none' }
      : {
          legend: { showLegend: true, displayMode: 'list', placement: 'bottom', calcs: [] },
          tooltip: { mode: 'multi', sort: 'desc' },
        },
  };
}
