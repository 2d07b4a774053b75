/** The text of a YAML file, however an editor has saved it. */
export function decodeYaml(bytes: Buffer): string {
  // UTF-16 shows in its byte-order mark, or in the zero beside an ASCII first character.
  const [first, second] = bytes;
  let encoding = 'utf-8';
  if (first === 0xff || second === 0) encoding = 'utf-16le';
  else if (first === 0xfe || first === 0) encoding = 'utf-16be';
  const text = new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
  // Text pasted from a web page can have a no-break space after its keys, where YAML wants a plain one.
  return text.replace(/^( *[\w-]+:)\u00a0/gm, '$1 ');
}
