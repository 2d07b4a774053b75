import type { Command } from 'commander';
import { BOOKIE_SETTINGS } from '../bookie-settings.ts';
import { runAsServer } from '../server-command.ts';

export function register(program: Command): void {
  const command = program.command('bookie').description("Store a share of a cluster's ledgers");
  runAsServer(command, BOOKIE_SETTINGS, async (settings, context) => {
    const { startBookie } = await import('../bookie.ts');
    return startBookie(settings, context);
  });
}
