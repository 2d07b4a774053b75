import { escapeControls } from '@geminga/protocol/name-rules';
import type { Command } from 'commander';
import { type NameSource, offerFor } from './offer.ts';
import { quoteForBash, type Shell, splitLine } from './words.ts';

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

/**
 * Answers a script of scripts.ts. Those get saved in users' files, so what passes between them must stay as it is.
 *
 * The question is the line up to the cursor. Bash adds a NUL and the end of that line which it will replace.
 * The answer's first line is `files`, `directories` or `words`. Each word follows on a line of three fields, with
 * tabs between them: `whole` or `partial`, its text, and its description.
 */
export async function answer(
  program: Command,
  shell: Shell,
  question: string,
  ownEnv: NodeJS.ProcessEnv,
  namesFor: (env: NodeJS.ProcessEnv) => NameSource,
): Promise<string> {
  const [line = '', replaced = ''] = question.split('\0');
  const { words, quote } = splitLine(line, shell, ownEnv);
  const commandAt = words.findIndex((word) => !ASSIGNMENT.test(word));
  const env = { ...ownEnv };
  for (const [, name = '', value] of words.slice(0, commandAt).map((word) => ASSIGNMENT.exec(word) ?? []))
    env[name] = value;

  const { lead, candidates } = await offerFor(program, words.slice(commandAt + 1), namesFor(env));
  if (typeof candidates === 'string') return `${candidates}\n`;
  // Bash breaks words at : and =, and replaces only the last piece.
  const staying = splitLine(line.slice(0, line.length - replaced.length), shell, ownEnv).words.at(-1) ?? '';
  const spell = (word: string): string =>
    shell === 'bash' ? quoteForBash(word.slice(staying.length), quote) : word;
  const rows = candidates
    // No name has a control character, unless the server is not what it seems.
    .filter(({ text }) => escapeControls(text) === text)
    .map(({ text, isPartial, description = '' }) =>
      [isPartial ? 'partial' : 'whole', spell(lead + text), escapeControls(description)].join('\t'),
    );
  return ['words', ...new Set(rows), ''].join('\n');
}
