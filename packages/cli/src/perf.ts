import { runPerf, toPerfTable } from '@geminga/bench';
import { withClient } from './client-flags.ts';
import type { PerfFlags } from './commands/perf.ts';
import { retryReporter } from './messages/retries.ts';
import { withProgress } from './progress/display.ts';
import { grouped, type Step } from './progress/line.ts';

const DEFAULT_DURATION_MS = 10_000;

export async function perf(flags: PerfFlags): Promise<void> {
  // The first signal ends the run with its report. A second one ends the process as usual.
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interruption.abort());

  const limitMs = flags.duration ?? (flags.numMessages === undefined ? DEFAULT_DURATION_MS : undefined);
  const work = { label: flags.mode === 'consume' ? 'Consuming' : 'Producing', unit: 'messages', limitMs };
  const result = await withClient(flags, (client) =>
    withProgress(work, (progress) =>
      runPerf(client, {
        mode: flags.mode,
        topic: flags.topic,
        subscription: flags.subscriptionName,
        countMax: flags.numMessages ?? Infinity,
        durationMs: limitMs ?? Infinity,
        messageBytes: flags.size,
        rate: flags.rate,
        window: flags.maxOutstanding,
        batching: !flags.disableBatching,
        signal: interruption.signal,
        onRetry: retryReporter((line) => progress.print(line)),
        onProgress: progress.isShown ? (counts) => progress.show(stepOf(flags, counts)) : undefined,
      }),
    ),
  );
  console.log(flags.output === 'json' ? JSON.stringify(result) : toPerfTable(result));

  const { topic, subscription, produced } = result;
  if (produced && subscription === undefined) {
    console.error(
      `${produced.messages} messages (${produced.bytes} bytes) stay in ${topic} until its subscriptions acknowledge them; with none, it keeps them`,
    );
  } else if (flags.subscriptionName !== undefined) {
    console.error(
      `The subscription ${flags.subscriptionName} stays, and will hold later messages of ${topic}`,
    );
  }
}

function stepOf({ mode, numMessages }: PerfFlags, counts: { produced: number; consumed: number }): Step {
  return {
    done: mode === 'consume' ? counts.consumed : counts.produced,
    total: numMessages,
    detail: mode === 'both' ? `${grouped(counts.consumed)} consumed` : undefined,
  };
}
