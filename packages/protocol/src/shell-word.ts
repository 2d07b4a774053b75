/** As one word of a POSIX shell, which takes it for nothing but text. zsh would expand a leading `=`. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
