import type { Command } from 'commander';
import { OFFLOADER_SETTINGS } from '../offloader-settings.ts';
import { runAsServer } from '../server-command.ts';

export function register(program: Command): void {
  const command = program
    .command('offloader')
    .description("Write a share of a cluster's tables, in place of its brokers");
  runAsServer(command, OFFLOADER_SETTINGS, async (settings, context) => {
    const { runOffloader } = await import('../offloader.ts');
    return runOffloader(settings, context);
  });
}
