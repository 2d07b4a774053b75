import { isName, LABEL_PATTERN, LOCAL_ONLY, NAME_BYTES_MAX } from '@geminga/protocol/name-rules';
import { type NameKind, PLAIN_NAME_CHARACTERS } from '@geminga/protocol/name-rules';
import type { SettingType } from '@geminga/runtime/settings';

function nameOf(kind: NameKind, placeholder: string, expected: string): SettingType<string> {
  return { placeholder, expected, parse: (text) => (isName(kind, text.trim()) ? text.trim() : undefined) };
}

const PLAIN = `up to ${NAME_BYTES_MAX} ${PLAIN_NAME_CHARACTERS}, and not only dots`;

export const clusterName = nameOf('cluster', 'name', `${PLAIN} or ${LOCAL_ONLY}`);
export const zoneName = nameOf('zone', 'name', PLAIN);
export const roleName = nameOf('role', 'role', `up to ${NAME_BYTES_MAX} bytes of text, and not only dots`);

export const labels: SettingType<Readonly<Record<string, string>>> = {
  placeholder: 'key=value',
  expected: 'KEY=VALUE pairs of letters, digits and - _ . /, with each key once',
  hasParts: true,
  parse(text) {
    const parts = text.split(',').filter((part) => part.trim() !== '');
    const pairs = parts.map((part) => part.split('=').map((word) => word.trim()));
    const isWord = (word: string): boolean => new RegExp(LABEL_PATTERN).test(word);
    if (!pairs.every((pair) => pair.length === 2 && pair.every(isWord))) return undefined;
    const byKey = new Map(pairs as [string, string][]);
    return byKey.size === pairs.length ? Object.fromEntries(byKey) : undefined;
  },
};
