import { Command } from 'commander';
import { exitWith, failureLine } from './failure.ts';
import { VERSION } from './version.ts';

/** A command's module only declares it. Its action imports the rest, so each loads no more than it needs. */
interface CommandModule {
  register(program: Command): void;
}

/** Runs `geminga` with these subcommands. */
export async function runProgram(commands: readonly CommandModule[]): Promise<void> {
  const program = new Command('geminga')
    .description("A messaging system with Apache Pulsar's architecture, for gRPC and Pulsar clients")
    .version(VERSION)
    .configureOutput({
      outputError: (message, write) => write(failureLine(message.replace(/^error: /, ''))),
    });
  for (const command of commands) command.register(program);

  process.on('uncaughtException', exitWith);
  await program.parseAsync().catch(exitWith);
}
