/**
 * A map for values that come and go quickly and hold large buffers.
 *
 * A `Map` outgrows its table every few deletions, and the old table goes on pointing at what was in it until a full
 * collection. So half of all such buffers would outlive the young generation. Here it points at empty boxes.
 */
export class TransientMap<Key, Value extends object> {
  private readonly boxes = new Map<Key, { value: Value | undefined }>();

  get(key: Key): Value | undefined {
    return this.boxes.get(key)?.value;
  }

  /** The key must not be there yet. */
  add(key: Key, value: Value): void {
    this.boxes.set(key, { value });
  }

  delete(key: Key): void {
    const box = this.boxes.get(key);
    if (box) box.value = undefined;
    this.boxes.delete(key);
  }

  clear(): void {
    this.boxes.clear();
  }

  /** Oldest first. */
  *values(): Generator<Value> {
    for (const { value } of this.boxes.values()) if (value) yield value;
  }
}
