import { duration, oneOf, size, within } from '@geminga/runtime/settings';
import type { Command } from 'commander';
import { addMessagingFlags, parseAs, wholeNumber, type MessagingFlags } from '../client-flags.ts';

export interface PerfFlags extends MessagingFlags {
  readonly mode: 'produce' | 'consume' | 'both';
  readonly topic?: string;
  readonly subscriptionName?: string;
  readonly numMessages?: number;
  /** In milliseconds. */
  readonly duration?: number;
  /** In bytes. */
  readonly size: number;
  readonly rate?: number;
  readonly maxOutstanding: number;
  readonly disableBatching?: true;
}

/** The flags that a mode would ignore. */
const UNUSED_IN: Record<PerfFlags['mode'], readonly (keyof PerfFlags)[]> = {
  produce: ['subscriptionName'],
  consume: ['size', 'rate', 'maxOutstanding', 'disableBatching'],
  both: [],
};

export function register(program: Command): void {
  const command = program
    .command('perf')
    .description('Measure the throughput and latency of a running server')
    .option(
      '--mode <mode>',
      'produce, consume or both',
      parseAs(oneOf('mode', ['produce', 'consume', 'both'])),
      'both',
    )
    .option('--topic <topic>', 'The topic (default: geminga-perf, which is for this command alone)')
    .option('-s, --subscription-name <name>', 'Consume and acknowledge on this subscription, which stays')
    .option('-n, --num-messages <count>', 'Stop after this many', wholeNumber(1))
    .option(
      '--duration <duration>',
      'Stop after this long (default: 10s, unless there is a count)',
      parseAs(within(duration, '1ms', '7d')),
    )
    .option(
      '--size <size>',
      'The bytes in a message, such as 100 or 4Ki',
      parseAs(within(size, '8', '5Mi')),
      1024,
    )
    .option('--rate <count>', 'Messages a second (default: as many as possible)', wholeNumber(1))
    .option('--max-outstanding <count>', 'The most messages unconfirmed at a time', wholeNumber(1), 1000)
    .option('--disable-batching', 'Store each message as an entry of its own');
  addMessagingFlags(command).action(async (flags: PerfFlags) => {
    for (const key of UNUSED_IN[flags.mode]) {
      if (command.getOptionValueSource(key) !== 'cli') continue;
      const flag = command.options.find((option) => option.attributeName() === key)?.long ?? key;
      throw new Error(`${flag} has no effect with --mode ${flags.mode}`);
    }
    const { perf } = await import('../perf.ts');
    await perf(flags);
  });
}
