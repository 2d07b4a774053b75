import type { Command } from 'commander';

export function register(program: Command): void {
  program
    .command('format-logs')
    .description("Print a server's JSON log as text")
    .argument('[files...]', 'By default, standard input')
    .action(async (paths: string[]) => {
      const { formatLogs } = await import('../logs/format-logs.ts');
      await formatLogs(paths);
    });
}
