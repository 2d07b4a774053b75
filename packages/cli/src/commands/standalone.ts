import type { Command } from 'commander';
import { runAsServer } from '../server-command.ts';
import { STANDALONE_SETTINGS } from '../standalone-settings.ts';

export function register(program: Command): void {
  const command = program.command('standalone').description('Run a whole cluster in one process');
  runAsServer(command, STANDALONE_SETTINGS, async (settings, context) => {
    const { startStandalone } = await import('../standalone.ts');
    return startStandalone(settings, context);
  });
}
