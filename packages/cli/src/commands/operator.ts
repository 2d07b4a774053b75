import type { Command } from 'commander';
import { OPERATOR_SETTINGS } from '../operator-settings.ts';
import { runAsServer } from '../server-command.ts';

export function register(program: Command): void {
  const command = program.command('operator').description("Reconcile Geminga's Kubernetes resources");
  runAsServer(command, OPERATOR_SETTINGS, async (settings, context) => {
    // The Kubernetes client's dependencies would print warnings among the JSON of the log.
    process.noDeprecation = true;
    const { runOperator } = await import('../operator.ts');
    return runOperator(settings, context);
  });
}
