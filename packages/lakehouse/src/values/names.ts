const LENGTH_MAX = 100;
/** Hudi keeps the first for itself, and the second is no ordinary key to readers that make objects. */
const RESERVED = /^(_hoodie|__proto__$)/i;

/** Gives out the names of the new fields of one struct. */
export class Names {
  private readonly taken: Set<string>;
  private readonly wanted: ReadonlySet<string>;

  /** A name that has to be made up avoids the `wanted` ones, which fields are about to ask for. */
  constructor(
    taken: readonly string[],
    wanted: readonly string[],
    private readonly isTopLevel: boolean,
  ) {
    this.taken = new Set(taken.map((name) => name.toLowerCase()));
    this.wanted = new Set(wanted.map((name) => name.toLowerCase()));
  }

  take(source: string, suffix: string): string {
    const stem = this.safeName(source) + suffix;
    const isFree = (name: string): boolean =>
      !this.taken.has(name.toLowerCase()) && (name === source || !this.wanted.has(name.toLowerCase()));
    let name = stem;
    for (let count = 2; !isFree(name); count++) name = `${stem}_${count}`;
    this.taken.add(name.toLowerCase());
    return name;
  }

  private safeName(source: string): string {
    const name = source
      .normalize('NFKD')
      .replace(/[\u0300-\u036f]/g, '')
      .normalize('NFC')
      .replace(/\W/gu, (character) => (/[\p{L}\p{N}]/u.test(character) ? codeOf(character) : '_'))
      .slice(0, LENGTH_MAX);
    if (!/^[A-Za-z_]/.test(name)) return `f_${name}`;
    return RESERVED.test(name) || (this.isTopLevel && isSystemName(name)) ? `f${name}` : name;
  }
}

/** At the top level these belong to system columns, present and future. */
export function isSystemName(name: string): boolean {
  return name.startsWith('_');
}

function codeOf(character: string): string {
  return `u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, '0')}`;
}
