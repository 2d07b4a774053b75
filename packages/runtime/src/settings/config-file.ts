import { readFile } from 'node:fs/promises';
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { decodeYaml } from './yaml-text.ts';

export interface FileEntry {
  readonly key: string;
  readonly text: string;
  /** `file:line:column` */
  readonly keyPosition: string;
  readonly valuePosition: string;
}

/** Reads a YAML file of `key: value` lines. Values stay text, so that `007` and `no` arrive as typed. */
export async function readConfigFile(path: string, hasParts: (key: string) => boolean): Promise<FileEntry[]> {
  const bytes = await readFile(path).catch((cause: unknown) => {
    throw new Error(`cannot read the config file ${path}: ${(cause as Error).message}`, { cause });
  });
  const lineCounter = new LineCounter();
  const document = parseDocument(decodeYaml(bytes), {
    schema: 'failsafe',
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
  });
  const positionAt = (offset: number): string => {
    const { line, col } = lineCounter.linePos(offset);
    return `${path}:${line}:${col}`;
  };
  const positionOf = (node: unknown): string => positionAt((isNode(node) ? node.range?.[0] : 0) ?? 0);

  const [error] = document.errors;
  if (error) {
    const problem =
      error.code === 'MULTIPLE_DOCS'
        ? 'a second YAML document starts here'
        : `not valid YAML: ${error.message}`;
    throw new Error(`${positionAt(error.pos[0])}: ${problem}`);
  }
  const { contents } = document;
  if (contents === null || (isScalar(contents) && contents.value === '')) return [];
  if (!isMap(contents)) throw new Error(`${positionOf(contents)}: expected lines of the form "key: value"`);

  const seen = new Set<string>();
  return contents.items.map((pair) => {
    const key = String(pair.key);
    const [keyPosition, valuePosition] = [positionOf(pair.key), positionOf(pair.value ?? pair.key)];
    if (seen.has(key)) throw new Error(`${keyPosition}: ${key} is set twice`);
    seen.add(key);
    const value = isAlias(pair.value) ? pair.value.resolve(document) : pair.value;
    const parts = hasParts(key) ? partsOf(value) : undefined;
    if (parts?.some((part) => part.includes(',')))
      throw new Error(`${valuePosition}: an item of ${key} has a comma, which would make two of it`);
    if (parts) return { key, text: parts.join(','), keyPosition, valuePosition };
    if (!isScalar(value))
      throw new Error(`${keyPosition}: ${key} must have a single value, not a list or a section`);
    // To whoever wrote it, a bare ~ is YAML's null or their home directory, and we cannot tell which.
    const isNull = value.type === 'PLAIN' && /^(~|null)$/i.test(String(value.value));
    const text = isNull ? '' : String(value.value);
    if (text.includes('\ufffd')) throw new Error(`${valuePosition}: ${key} is not UTF-8 text`);
    return { key, text, keyPosition, valuePosition };
  });
}

function partsOf(node: unknown): string[] | undefined {
  if (isSeq(node) && node.items.every(isScalar)) return node.items.map(String);
  if (!isMap(node) || !node.items.every(({ value }) => isScalar(value))) return undefined;
  return node.items.map(({ key, value }) => `${String(key)}=${String(value)}`);
}
