import type { Command } from 'commander';
import { BROKER_SETTINGS } from '../broker-settings.ts';
import { runAsServer } from '../server-command.ts';

export function register(program: Command): void {
  const command = program.command('broker').description("Serve a share of a cluster's topics");
  runAsServer(command, BROKER_SETTINGS, async (settings, context) => {
    const { startBroker } = await import('../broker.ts');
    return startBroker(settings, context);
  });
}
