import { GemingaError, quote } from '@geminga/protocol';
import { Cursor } from '../../cursor/cursor.ts';
import type { CursorStore } from '../../cursor/cursor-store.ts';
import { stretchesOf } from './stretches.ts';

/** No subscription's name has a control character. */
const PREFIX = '\u0002';

/** What a set is for. docs/topic-format.md lists the forms. */
export type SetLabel =
  | readonly [subscription: string, kind: 'start' | 'consumed']
  | readonly [
      subscription: string,
      kind: 'told',
      peer: string,
      life: number,
      copyOf: number,
      seekCount: number,
    ]
  | readonly [subscription: string, kind: 'lane', peer: string, log: string];

/** Undefined for any other cursor. */
export function labelOfCursor(name: string): SetLabel | undefined {
  if (!name.startsWith(PREFIX)) return undefined;
  try {
    const label: unknown = JSON.parse(name.slice(PREFIX.length));
    if (Array.isArray(label)) return label as unknown as SetLabel;
  } catch {
    // It is reported below.
  }
  throw new GemingaError('DataDamaged', `the state ledger has a cursor named ${quote(name)}`);
}

/** A set of offsets, kept as a cursor. So it is saved in the same record as the subscription that it belongs to. */
export class SavedSet {
  private readonly name: string;
  private current: Cursor;

  /** It has what was saved under the label. If nothing was, it starts as a copy of `initial`. */
  constructor(
    private readonly store: CursorStore,
    label: SetLabel,
    initial?: Cursor,
  ) {
    this.name = PREFIX + JSON.stringify(label);
    const saved = store.all().get(this.name);
    this.current = saved ?? new Cursor();
    if (saved) return;
    store.add(this.name, this.current);
    if (initial) this.addAll(initial);
  }

  get offsets(): Cursor {
    return this.current;
  }

  add(from: number, to: number): void {
    if (this.current.covers(from, to)) return;
    this.current.ack(from, to);
    this.store.touch(this.name);
  }

  addAll(other: Cursor): void {
    other.all().whole.forEachRange((from, to) => this.add(from, to));
  }

  /** Drops all that `other` lacks. */
  keepOnly(other: Cursor): void {
    const kept = new Cursor();
    for (const [from, to] of stretchesOf([this.current, other], new Cursor(), 0, Infinity))
      kept.ack(from, to);
    this.store.replace(this.name, (this.current = kept));
  }

  delete(): void {
    this.store.delete(this.name);
  }
}
