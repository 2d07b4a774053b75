import { SECTIONS } from './dashboard-sections.ts';
import { panelsOf, variableOf } from './grafana.ts';

const SEVERAL = { multi: true, includeAll: true, allValue: '.*', current: { text: 'All', value: '$__all' } };

export function dashboard(): object {
  const ofCluster = 'geminga_cluster="$cluster"';
  return {
    uid: 'geminga',
    title: 'Geminga',
    description: 'Backlog, latency and bookie disks, and what lies behind them.',
    tags: ['geminga'],
    schemaVersion: 39,
    // All charts share the crosshair.
    graphTooltip: 1,
    time: { from: 'now-3h', to: 'now' },
    refresh: '1m',
    templating: {
      list: [
        { type: 'datasource', name: 'datasource', label: 'Data source', query: 'prometheus' },
        variableOf('cluster', 'geminga_cluster', 'geminga_build_info{geminga_cluster!=""}'),
        { ...variableOf('namespace', 'namespace', `pulsar_msg_backlog{${ofCluster}}`), ...SEVERAL },
        {
          ...variableOf('topic', 'topic', `pulsar_msg_backlog{${ofCluster}, namespace=~"$namespace"}`),
          ...SEVERAL,
        },
      ],
    },
    panels: panelsOf(SECTIONS),
  };
}
