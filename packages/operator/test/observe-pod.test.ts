import { observePod } from '../src/cluster/observe-pod.ts';

const RUNNING = { running: {} };
const ENDED = { terminated: { exitCode: 1, message: 'a log line\ngeminga: the cause\n' } };
const waiting = (reason: string) => ({ waiting: { reason } });
const server = (state: object, lastState?: object) => ({ name: 'bookie', ready: false, state, lastState });
const sidecar = { name: 'agent', ready: false, state: waiting('CrashLoopBackOff'), lastState: ENDED };

function observe(status: object, revision = 'new') {
  const labels = { 'app.kubernetes.io/component': 'bookie', 'controller-revision-hash': revision };
  const set = { metadata: { generation: 2 }, status: { observedGeneration: 2, updateRevision: 'new' } };
  return observePod({ metadata: { labels }, status } as any, set as any, 0);
}

// prettier-ignore
test.each([
  ['is being created', [server(waiting('ContainerCreating'))], 'unready', false, undefined],
  ['is starting', [server(RUNNING)], 'unready', false, undefined],
  ['has crashed once', [server(ENDED)], 'unready', false, 'it exited with 1: geminga: the cause'],
  ['has crashed twice', [server(ENDED, ENDED)], 'stuck', true, 'it exited with 1: geminga: the cause'],
  ['keeps crashing', [server(waiting('CrashLoopBackOff'), ENDED)], 'stuck', true, 'it exited with 1: geminga: the cause'],
  ['has no image', [server(waiting('ImagePullBackOff'))], 'stuck', true, 'ImagePullBackOff'],
  ['serves beside a sidecar that crashes', [sidecar, { ...server(RUNNING), ready: true }], 'unready', true, 'it exited with 1: geminga: the cause'],
])('a pod that %s', (_, containerStatuses, state, isFailing, trouble) => {
  expect(observe({ containerStatuses })).toMatchObject({ state, isFailing, trouble, isOutdated: false });
  expect(observe({ containerStatuses }, 'old')).toMatchObject({ state, isFailing: false, isOutdated: true });
});

test('a pod that fits no node is stuck, but may yet get one', () => {
  const conditions = [{ type: 'PodScheduled', status: 'False', message: 'no room' }];
  expect(observe({ conditions })).toMatchObject({ state: 'stuck', isFailing: false, trouble: 'no room' });
});
