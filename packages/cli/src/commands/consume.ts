import { duration, oneOf, within } from '@geminga/runtime/settings';
import type { Command } from 'commander';
import { addMessagingFlags, parseAs, wholeNumber } from '../client-flags.ts';
import type { ConsumeFlags } from '../messages/consume.ts';

export function register(program: Command): void {
  const command = program
    .command('consume')
    .description('Print the messages of a subscription, and acknowledge them')
    .argument('<topic>', 'TOPIC, TENANT/NAMESPACE/TOPIC or persistent://TENANT/NAMESPACE/TOPIC')
    .requiredOption(
      '-s, --subscription-name <name>',
      'The subscription, which is created if it does not exist',
    )
    .option(
      '-t, --subscription-type <mode>',
      'exclusive, failover, shared or key_shared',
      parseAs(oneOf('mode', ['exclusive', 'failover', 'shared', 'key_shared'])),
      'exclusive',
    )
    .option(
      '-p, --subscription-position <position>',
      'Where a new subscription starts: earliest or latest',
      parseAs(oneOf('position', ['earliest', 'latest'])),
      'latest',
    )
    .option('-n, --num-messages <count>', 'Stop after this many; 0 sets no limit', wholeNumber(0), 0)
    .option(
      '--timeout <duration>',
      'Stop when no message has come for this long, such as 5s',
      parseAs(within(duration, '1ms', '7d')),
    );
  addMessagingFlags(command).action(async (topic: string, flags: ConsumeFlags) => {
    const { consume } = await import('../messages/consume.ts');
    await consume(topic, flags);
  });
}
