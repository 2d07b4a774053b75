import type { Command } from 'commander';
import { addClientFlags } from '../client-flags.ts';

export function register(program: Command): void {
  const command = program
    .command('explain')
    .description(
      "Say why a topic's subscriptions are not moving and what holds its storage, and how to fix that",
    )
    .argument('<topic>', 'TOPIC, TENANT/NAMESPACE/TOPIC or persistent://TENANT/NAMESPACE/TOPIC')
    .option('-s, --subscription <name>', 'Only this one, and the storage that it holds');
  addClientFlags(command).action(async (topic: string) => {
    const { explain } = await import('../explain/explain.ts');
    await explain(topic, command);
  });
}
