import type { Command } from 'commander';

export function register(program: Command): void {
  // Its many verbs are declared only once it is chosen, so it takes its arguments unparsed.
  program
    .command('admin')
    .description('Administer clusters, tenants, namespaces, topics, brokers and bookies')
    .argument('[arguments...]', 'See geminga admin --help')
    .allowUnknownOption()
    .helpOption(false)
    .action(async () => {
      const { runAdmin } = await import('../admin/program.ts');
      // The parser's own list lacks a `--`, and the names that follow one would be taken for flags.
      await runAdmin(process.argv.slice(process.argv.indexOf('admin', 2) + 1));
    });
}
