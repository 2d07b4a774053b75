import { pluralOf } from '../kube/objects.ts';
import { crdOf } from '../resources/definition.ts';
import { DEFINITIONS } from '../resources/index.ts';
import { chartValuesSchema } from './chart-values.ts';
import { dashboard } from './dashboard.ts';

/** What `npm run generate` writes, by path. The chart has copies, since Helm complains of a symbolic link. */
export function generatedFiles(): Map<string, object> {
  const files = new Map([
    ['charts/geminga/values.schema.json', chartValuesSchema()],
    ['charts/geminga/monitoring/dashboard.json', dashboard()],
  ]);
  for (const directory of ['crds', 'charts/geminga/crds']) {
    for (const definition of DEFINITIONS)
      files.set(`${directory}/${pluralOf(definition.kind)}.yaml`, crdOf(definition));
  }
  return files;
}
