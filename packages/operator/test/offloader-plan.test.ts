import { offloaderDeploymentOf } from '../src/cluster/manifests.ts';
import { observeOffloaders } from '../src/cluster/observe-offloaders.ts';
import { planOffloaders } from '../src/cluster/plan/offloaders.ts';
import { CLUSTER_SPEC, stored } from './resources.ts';
import { bookies, brokers, cluster, seat } from './seen.ts';

function plan(wanted: number, seats: string, more = {}, pools = [brokers('ready')]) {
  const offloaders = {
    name: 'a-offloader',
    wanted,
    isCurrent: true,
    creationFailure: undefined,
    seats: seats.split(',').map((words, at) => seat(`a-offloader-${at}`, words)),
    ...more,
  };
  return planOffloaders(offloaders, cluster(pools)).map(
    ({ state, reason, step }) => step?.kind ?? `${state} ${reason}`,
  );
}

test.each([
  [2, 'ready, ready', {}, []],
  [2, 'ready', {}, ['progressing ScalingUp']],
  [1, 'ready, terminating', {}, ['progressing ScalingDown']],
  [2, 'ready, unready', {}, ['progressing PodNotReady']],
  [1, 'old, ready', {}, ['progressing RollingOut']],
  [1, 'old, failing', {}, ['stalled PodFailing']],
  [1, 'ready, old stuck', {}, ['progressing RollingOut']],
  [1, 'ready', { isCurrent: false }, ['progressing Updating']],
  [2, 'ready', { creationFailure: 'exceeded quota' }, ['progressing PodNotCreated']],
])('%i wanted, with %s and %j: %j', (wanted, seats, more, expected) => {
  expect(plan(wanted, seats, more)).toEqual(expected);
});

test.each([
  ['is outdated', brokers('ready, old'), 'progressing ScalingDown'],
  ['may be outdated', brokers('ready', { isCurrent: false }), 'progressing ScalingDown'],
  ['has a spec that was refused', brokers('ready', { refusal: 'no' }), 'progressing ScalingDown'],
  ['is up to date', brokers('ready, ready'), 'removeOffloaders'],
])('when none is wanted, and a broker %s', (_, pool, expected) => {
  expect(plan(0, 'ready', {}, [bookies('old'), pool])).toEqual([expected]);
});

describe('observing', () => {
  const clusterWith = (offloaders?: object) => stored('Cluster', 'ops/main', { ...CLUSTER_SPEC, offloaders });
  const deploymentOf = (offloaders: object): any => offloaderDeploymentOf(clusterWith(offloaders));
  const crashing = { name: 'offloader', state: { waiting: { reason: 'ErrImagePull' } } };
  const podOf = (name: string, offloaders: object, status = {}): any => ({
    metadata: { ...deploymentOf(offloaders).spec.template.metadata, name },
    status: { containerStatuses: [crashing], ...status },
  });

  test('only a pod of the current template counts as failing, and one that has ended does not count', () => {
    const pods = [
      podOf('same', { threads: 2, replicas: 7 }),
      podOf('other', { threads: 1 }),
      podOf('evicted', { threads: 2 }, { phase: 'Failed' }),
    ];
    const deployments = [deploymentOf({ threads: 2 })];
    expect(observeOffloaders(clusterWith({ threads: 2 }), { deployments, pods }, 0)).toMatchObject({
      wanted: 1,
      seats: [
        { name: 'same', pod: { isOutdated: false, isFailing: true } },
        { name: 'other', pod: { isOutdated: true, isFailing: false } },
      ],
    });
  });

  test("a Deployment that the spec has dropped is wanted at 0, and someone else's is left alone", () => {
    const own = deploymentOf({});
    const foreign = { ...own, metadata: { name: own.metadata.name } };
    expect(observeOffloaders(clusterWith(), { deployments: [own], pods: [] }, 0)).toMatchObject({
      wanted: 0,
    });
    expect(observeOffloaders(clusterWith(), { deployments: [foreign], pods: [] }, 0)).toBeUndefined();
  });
});
