import type { BrokerActivity, LatencyHistogram } from '@geminga/protocol/admin';
import type { Clock, Histogram } from '@geminga/runtime';
import type { Broker } from '../broker.ts';
import type { Handler } from './api.ts';

const ANSWER_MS_MAX = 1500;
/** After this, a broker answers with what its walk before found. */
const WALK_MS_MAX = 700;

export const getActivity: Handler<'getActivity'> = async (call) => {
  call.cluster('inspect');
  const { broker, clock } = call;
  const asked = call.atOtherBrokers('getActivity', {});
  const otherIds = asked.length > 0 ? [...broker.view.brokers.records.keys()] : [];
  const [own, ...others] = await Promise.all([
    activityOf(broker, clock),
    ...asked.map((answer) =>
      within(
        clock,
        ANSWER_MS_MAX,
        answer.catch(() => undefined),
      ),
    ),
  ]);
  const brokers = [own, ...others.flatMap((answer) => answer?.brokers ?? [])];
  return {
    brokers: brokers.sort((one, other) => (one.broker < other.broker ? -1 : 1)),
    silentBrokers: otherIds.filter((id) => !brokers.some((each) => each.broker === id)).sort(),
  };
};

async function activityOf({ id = '', metrics, topicContext }: Broker, clock: Clock): Promise<BrokerActivity> {
  const { surveyor } = metrics;
  const walk = surveyor.survey();
  const { counts, backlog, largestBacklogs } =
    (await within(clock, WALK_MS_MAX, walk)) ?? surveyor.latest ?? (await walk);
  const { published, delivered, publishLatency, deliveryLatency, ackLatency } = topicContext.totals;
  return {
    broker: id,
    uptimeMs: metrics.uptimeMs,
    publishedMessages: published.traffic.messages,
    publishedBytes: published.traffic.bytes,
    deliveredMessages: delivered.traffic.messages,
    deliveredBytes: delivered.traffic.bytes,
    publishLatency: copyOf(publishLatency),
    deliveryLatency: copyOf(deliveryLatency),
    ackLatency: copyOf(ackLatency),
    backlogEntries: backlog.entries,
    backlogBytes: backlog.bytes,
    backlogAgeMs: backlog.ageMs,
    ...counts,
    largestBacklogs: largestBacklogs.map(({ topic, name, backlogEntries, backlogBytes, ageMs }) => ({
      topic: topic.full,
      subscription: name,
      entries: backlogEntries,
      bytes: backlogBytes,
      ageMs: Math.round(ageMs),
    })),
  };
}

function copyOf({ boundsMs, counts }: Histogram): LatencyHistogram {
  return { boundsMs, counts: [...counts] };
}

function within<Result>(
  clock: Clock,
  durationMs: number,
  work: Promise<Result>,
): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const deadline = clock.after(durationMs, () => resolve(undefined));
    void work.then(resolve, reject).finally(() => deadline.cancel());
  });
}
