import { Argument, type Command, Option } from 'commander';
import type { Shell } from '../completion/words.ts';
import { writeOutput } from '../write-output.ts';

const SETUP = `
To turn it on:
  bash  in ~/.bashrc:                   eval "$(geminga completion bash)"
  zsh   in ~/.zshrc, after compinit:    eval "$(geminga completion zsh)"
  fish  in ~/.config/fish/config.fish:  geminga completion fish | source`;

export function register(program: Command): void {
  program
    .command('completion')
    .description('Print the script with which a shell completes commands, flags and names')
    .addArgument(new Argument('<shell>', 'The shell').choices(['bash', 'zsh', 'fish']))
    .addOption(new Option('--answer', 'What the script calls at each Tab').hideHelp())
    .addHelpText('after', SETUP)
    .action(async (shell: Shell, flags: { answer?: true }) => {
      if (flags.answer) return answerScript(program, shell);
      const { SCRIPTS } = await import('../completion/scripts.ts');
      await writeOutput(SCRIPTS[shell]);
    });
}

async function answerScript(program: Command, shell: Shell): Promise<void> {
  const { text } = await import('node:stream/consumers');
  const { answer } = await import('../completion/answer.ts');
  const { serverNames } = await import('../completion/server-names.ts');
  await writeOutput(await answer(program, shell, await text(process.stdin), process.env, serverNames));
  // The shell waits for the end, and a connection that hangs would put that off.
  process.exit(0);
}
