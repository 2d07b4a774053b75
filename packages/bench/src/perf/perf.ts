import type { Client, Consumer, Reader } from '@geminga/client';
import { parseTopicName } from '@geminga/protocol';
import { Meter, type Reading } from './meter.ts';
import { receive } from './receiver.ts';
import { type Load, send } from './sender.ts';

/** The topic whose messages are nobody's but ours. */
const OWN_TOPIC = parseTopicName('geminga-perf').full;
/** It stays, empty. Without a subscription the topic would keep whatever had not been deleted yet. */
const OWN_SUBSCRIPTION = 'perf';
const RECEIVER_QUEUE_SIZE = 10_000;
const PROGRESS_INTERVAL_MS = 200;

export interface PerfOptions extends Load {
  readonly mode: 'produce' | 'consume' | 'both';
  /** Undefined for the topic of our own. */
  readonly topic: string | undefined;
  readonly subscription: string | undefined;
  readonly durationMs: number;
  readonly batching: boolean;
  /** Ends the run early. What was sent is still confirmed and received. */
  readonly signal: AbortSignal;
  readonly onRetry?: (error: Error) => void;
  /** Is told the messages so far: at the start, a few times a second, and at the end. */
  readonly onProgress?: ((counts: { produced: number; consumed: number }) => void) | undefined;
}

export interface PerfResult {
  readonly topic: string;
  /** Undefined if nothing was acknowledged. */
  readonly subscription: string | undefined;
  /** Latency runs until the confirmation. */
  readonly produced: Reading | undefined;
  /** Latency runs from sending to receipt, and is known only for the messages of this run. */
  readonly consumed: Reading | undefined;
}

export async function runPerf(client: Client, options: PerfOptions): Promise<PerfResult> {
  const { mode, countMax, durationMs, batching, signal, onRetry, onProgress } = options;
  const topic = parseTopicName(options.topic ?? OWN_TOPIC).full;
  const source = mode === 'produce' ? undefined : await openSource(client, topic, options);
  const producer = mode === 'consume' ? undefined : await client.createProducer({ topic, batching, onRetry });

  const startMs = performance.now();
  const produced = new Meter(startMs);
  const consumed = new Meter(startMs);
  let hasFailed = false;
  let isSending = true;
  const isOver = (): boolean => hasFailed || signal.aborted || performance.now() - startMs >= durationMs;
  const lags = (): boolean => consumed.count < produced.count;
  const expectation = producer
    ? { producerName: producer.name, countMax, isOwed: lags, isOver: () => !isSending && !lags() }
    : { producerName: undefined, countMax, isOwed: () => durationMs === Infinity, isOver };

  const report = (): void => onProgress?.({ produced: produced.count, consumed: consumed.count });
  const reporting = onProgress && setInterval(report, PROGRESS_INTERVAL_MS);
  report();
  await Promise.all([
    producer && send(producer, options, produced, isOver).finally(() => (isSending = false)),
    source && receive(source, expectation, consumed),
  ])
    .catch((error: unknown) => {
      hasFailed = true;
      throw error;
    })
    .finally(() => clearInterval(reporting));
  report();
  return {
    topic,
    subscription: source && 'subscription' in source ? source.subscription : undefined,
    produced: producer && produced.read(),
    consumed: source && consumed.read(),
  };
}

async function openSource(client: Client, topic: string, options: PerfOptions): Promise<Consumer | Reader> {
  const { onRetry } = options;
  const startsAtEnd = options.mode === 'both';
  const subscription = options.subscription ?? (topic === OWN_TOPIC ? OWN_SUBSCRIPTION : undefined);
  // A subscription of ours on someone's topic would pin its later messages, and could free its earlier ones.
  if (subscription === undefined)
    return client.createReader({ topic, start: startsAtEnd ? 'latest' : 'earliest', onRetry });

  const subscribe = (): Promise<Consumer> =>
    client.subscribe({
      topic,
      subscription,
      initialPosition: 'earliest',
      receiverQueueSize: RECEIVER_QUEUE_SIZE,
      onRetry,
    });
  const leftovers =
    startsAtEnd && options.subscription === undefined ? await client.getLastMessageIds(topic) : [];
  if (leftovers.length > 0) {
    // Working through what an earlier run left would count as this run's latency.
    const sweeper = await subscribe();
    for (const id of leftovers) sweeper.acknowledgeCumulative(id);
    await sweeper.close();
  }
  return subscribe();
}
