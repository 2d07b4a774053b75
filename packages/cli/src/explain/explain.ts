import { AdminClient } from '@geminga/client/admin';
import { shellWord } from '@geminga/protocol';
import type { Command } from 'commander';
import { accessFrom } from '../access-flags.ts';
import type { ClientFlags } from '../client-flags.ts';
import { writeOutput } from '../write-output.ts';
import { layOut } from './layout.ts';

/** The broker gives up on an owner well before this. */
const OPERATION_TIMEOUT_MS = 60_000;
/** Longer lines are hard to read. */
const WIDTH_MAX = 100;
/** All the client's flags but the token, which is a secret. */
const REPEATED_FLAGS = /^(url|user|serverName|\w+File)$/;

export async function explain(topic: string, command: Command): Promise<void> {
  const flags = command.opts<ClientFlags & { subscription?: string }>();
  const { subscription } = flags;
  const admin = new AdminClient({ ...accessFrom(flags), operationTimeoutMs: OPERATION_TIMEOUT_MS });
  const explanation = await admin.explainTopic({ topic, subscription }).finally(() => admin.close());
  const width = Math.min(process.stdout.isTTY ? process.stdout.columns || WIDTH_MAX : WIDTH_MAX, WIDTH_MAX);
  const lines =
    flags.output === 'json'
      ? [JSON.stringify(explanation, undefined, 2)]
      : layOut(explanation, { width, accessWords: accessWordsOf(command), subscription });
  // `writeOutput` hears of it too.
  process.stdout.on('error', () => undefined);
  await writeOutput(lines.map((line) => `${line}\n`).join(''));
}

/** A remedy that is pasted must reach the cluster that was explained, and not the default one. */
function accessWordsOf(command: Command): string[] {
  return command.options.flatMap((option) => {
    const name = option.attributeName();
    const source = command.getOptionValueSource(name);
    // GEMINGA_URL may have been set for this one command.
    const isGiven = source === 'cli' || (source === 'env' && name === 'url');
    if (!REPEATED_FLAGS.test(name) || !isGiven) return [];
    return [`--${option.name()}=${shellWord(String(command.getOptionValue(name)))}`];
  });
}
