import type { Logger } from '@geminga/runtime';
import type { KubeApi } from '../kube/api.ts';
import { crdOf } from './definition.ts';
import { DEFINITIONS } from './index.ts';

const RELEASE = 'geminga.dev/release';

/**
 * Brings the CRDs up to this release, which Helm does only at the first install. Those of a later release are
 * left alone: going back would drop the fields that it added.
 */
export async function updateCrds(api: KubeApi, release: string, logger: Logger): Promise<void> {
  for (const crd of DEFINITIONS.map(crdOf)) {
    const { name } = crd.metadata;
    const installed = (await api.get(crd))?.metadata.annotations?.[RELEASE];
    if (installed !== undefined && isLater(installed, release)) {
      logger.info({ crd: name, installed }, 'leaving a CRD of a later release as it is');
    } else {
      const metadata = { name, annotations: { [RELEASE]: release } };
      await api.apply({ ...crd, metadata });
    }
  }
}

export function isLater(version: string, other: string): boolean {
  const numbers = (text: string): string => text.replace(/[-+].*/, '');
  return numbers(version).localeCompare(numbers(other), 'en', { numeric: true }) > 0;
}
