import { GemingaError } from '@geminga/protocol';

export function misfit(problem: string): GemingaError {
  return new GemingaError('Malformed', `the message does not fit its schema: ${problem}`);
}
