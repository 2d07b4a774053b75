export type Shell = 'bash' | 'zsh' | 'fish';
export type Quote = '' | "'" | '"';

export interface Words {
  /** Without their quoting. The last is the one at the cursor, and may be empty. */
  readonly words: readonly string[];
  /** The quote that is still open at the cursor. */
  readonly quote: Quote;
}

const VARIABLE = /^\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/;

/**
 * Splits a command line that ends at the cursor. It expands `~` and exported variables, which flags such as `--url`
 * are often given by. Nothing is run: a `$(command)` stays as text.
 */
export function splitLine(line: string, shell: Shell, env: NodeJS.ProcessEnv): Words {
  const words: string[] = [];
  let word: string | undefined;
  let quote: Quote = '';
  const add = (text: string): string => (word = (word ?? '') + text);
  for (let at = 0; at < line.length; at++) {
    const character = line.charAt(at);
    const next = line.charAt(at + 1);
    const variable = character === '$' && quote !== "'" ? VARIABLE.exec(line.slice(at)) : null;
    const value: unknown = variable && env[variable[1] ?? variable[2] ?? ''];
    if (character === '\\' && escapes(next, quote, shell)) {
      if (next !== '\n') add(next);
      at++;
    } else if (variable && typeof value === 'string') {
      add(value);
      at += variable[0].length - 1;
    } else if (character === quote) quote = '';
    else if (quote !== '') add(character);
    else if (character === "'" || character === '"') {
      quote = character;
      add('');
    } else if (/[ \t\n]/.test(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else add(character === '~' && word === undefined && next === '/' ? (env.HOME ?? '~') : character);
  }
  return { words: [...words, word ?? ''], quote };
}

function escapes(next: string, quote: Quote, shell: Shell): boolean {
  if (quote === '') return true;
  if (quote === '"') return (shell === 'fish' ? '"$\\\n' : '"$\\\n`').includes(next);
  return shell === 'fish' && "'\\".includes(next);
}

/** Bash puts a completion on the line as it is, after the quote that is open. zsh and fish quote for themselves. */
export function quoteForBash(text: string, quote: Quote): string {
  if (quote === '') return text.replace(/[^\w./:=,+%\u0080-\uffff-]/g, '\\$&');
  const quoted =
    quote === "'"
      ? text.replaceAll("'", String.raw`'\''`)
      : // Within double quotes, nothing keeps ! from the history.
        text.replace(/["$\\`]/g, '\\$&').replaceAll('!', String.raw`"\!"`);
  // Readline takes a quote at either end for the word's own, and leaves that out.
  return `${quoted.startsWith(quote) ? quote : ''}${quoted}${quoted.endsWith(quote) ? quote : ''}`;
}
