import type { OffloadStatus } from '@geminga/protocol/admin';
import { type Route, route, TOPIC, topicOf } from '../route.ts';

const STATES: Record<OffloadStatus['state'], string> = {
  off: 'NOT_RUN',
  caught_up: 'SUCCESS',
  lagging: 'SUCCESS',
  failing: 'ERROR',
};

/** Pulsar's two fields come first. The others are ours. */
export const offloadRoutes: Route[] = [
  // Pulsar's body is the message to offload up to. A commit takes that one, and all that follow it.
  route(
    'PUT',
    `${TOPIC}/offload`,
    (call) => call.admin.offloadTopic(call.principal, { topic: topicOf(call) }),
    {
      takesBody: true,
    },
  ),
  route('GET', `${TOPIC}/offload`, async (call) => {
    const status = await call.admin.getOffloadStatus(call.principal, { topic: topicOf(call) });
    const isRunning = status.state === 'lagging' && status.partitions.some(({ isHurried }) => isHurried);
    return { status: isRunning ? 'RUNNING' : STATES[status.state], lastError: status.error ?? '', ...status };
  }),
];
