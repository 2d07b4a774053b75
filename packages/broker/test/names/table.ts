/* Awkward names, and the kinds that may have each. Look-alikes stand side by side, in pairs. */

const TEXT = ['producer', 'consumer', 'subscription', 'role', 'topic'];
const ALL = [...TEXT, 'zone', 'namespace', 'tenant', 'cluster'];
const upTo = (kind: string) => ALL.slice(0, ALL.indexOf(kind) + 1);

// prettier-ignore
const GROUPS: [kinds: string[], names: string[]][] = [
  [ALL, [
    'team-a', 'team_a',
    'Orders', 'orders',
    'orders.v2', 'orders.v2.csv',
    '__proto__', 'constructor',
    '-f', '--force',
    'a=b', 'a:b',
    '.x', 'x',
    '2024', '_2024',
    'partitioned', 'persistent:',
    'a-partition-x', 'a-partition-01',
    'n'.repeat(255), 'n'.repeat(254),
  ]],
  [TEXT, [
    'a b', 'a+b',
    'a%20b', 'a%2Fb',
    '50%', '50%25',
    `it's "x"; --`, 'a\\b',
    'a,b', 'a?b#c&d',
    'a.*', '$&{0}',
    '订单', '订単',
    'caf\u00e9', 'cafe\u0301',
    '👩‍💻', '\uff5e',
    '订'.repeat(85), `${'😀'.repeat(63)}abc`,
  ]],
  [upTo('role'), ['a/b', 'a/b/', '../x', 'spiffe://shop/a']],
  [upTo('subscription'), [' x', 'x ', '\ufeffx', 'x\u3000']],
  [upTo('tenant'), ['__local__']],
  [upTo('producer'), ['n'.repeat(256), '订'.repeat(86), 'n'.repeat(400)]],
  [[], [
    '', ' ', '.', '..',
    'a\nb', 'a\r', 'a\tb', 'a\0b', '\x1b[2J', 'a\x7f', '\x9b2J', 'a\u2028b', 'a\u202eb',
    // A short one reaches the wire as bytes that are not UTF-8, and a long one as U+FFFD.
    'a\ud800', `${'a'.repeat(200)}\udc00`, 'a\ufffd',
    'n'.repeat(401), `x${'😀'.repeat(400)}`,
  ]],
];

export const NAMES = GROUPS.flatMap(([, names]) => names);

export function goodNames(kind: string): string[] {
  return GROUPS.flatMap(([kinds, names]) => (kinds.includes(kind) ? names : []));
}

/** One of each pair of look-alikes, and then the other. */
export function halvesOf(names: string[]): [string[], string[]] {
  return [names.filter((_, at) => at % 2 === 0), names.filter((_, at) => at % 2 === 1)];
}

/** The names on which a door differs from the table. `use` resolves to whether the name was accepted. */
export async function misjudged(kind: string, use: (name: string) => Promise<unknown>, names = NAMES) {
  const good = goodNames(kind);
  const verdicts: unknown[] = [];
  // In turn, since changes to one record would only repeat each other's work.
  for (const name of names) verdicts.push(await use(name).catch(String));
  return names.flatMap((name, at) => (verdicts[at] === good.includes(name) ? [] : [[name, verdicts[at]]]));
}
