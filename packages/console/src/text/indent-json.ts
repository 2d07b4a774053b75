const TOKEN = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g;
/** Deeper levels are not indented further, or the text would grow with the square of its depth. */
const DEPTH_MAX = 20;

/** Lays JSON out without changing a value: parsing would round long numbers. Other text is returned as it is. */
export function indentJson(text: string): string {
  if (!isJson(text)) return text;
  let depth = 0;
  const newLine = (step: number): string => `\n${'  '.repeat(Math.min((depth += step), DEPTH_MAX))}`;
  return text.replace(TOKEN, (token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    if (token === ',') return token + newLine(0);
    if (token === ':') return ': ';
    return token.startsWith('"') ? token : token.replace(/\s/g, '');
  });
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
