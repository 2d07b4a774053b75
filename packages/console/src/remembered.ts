/** A value in one of the browser's storages. A browser that has them turned off throws, and then it is forgotten. */
export class Remembered {
  constructor(
    private readonly storage: 'localStorage' | 'sessionStorage',
    private readonly key: string,
  ) {}

  read(): string | undefined {
    try {
      return window[this.storage].getItem(this.key) ?? undefined;
    } catch {
      return undefined;
    }
  }

  write(value: string | undefined): void {
    try {
      if (value === undefined) window[this.storage].removeItem(this.key);
      else window[this.storage].setItem(this.key, value);
    } catch {
      // It lasts until the page is loaded again.
    }
  }
}
