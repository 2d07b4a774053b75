import { Remembered } from '../remembered.ts';
import { Store } from '../store.ts';

export interface Refusal {
  /** The HTTP schemes that the broker takes. */
  readonly schemes: readonly string[];
  /** Absent if no credentials had been given. */
  readonly reason: string | undefined;
}

/** A token lasts as long as the tab. A password is never stored. */
const remembered = new Remembered('sessionStorage', 'geminga.authorization');

/** The header that goes with each call. */
export const authorization = new Store(remembered.read());
/** Set while the user has to sign in. */
export const refusal = new Store<Refusal | undefined>(undefined);

export function presentToken(token: string): void {
  present(`Bearer ${token}`, true);
}

export function presentPassword(user: string, password: string): void {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  present(`Basic ${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))}`, false);
}

export function forgetCredentials(): void {
  present(undefined, false);
}

function present(header: string | undefined, isKept: boolean): void {
  remembered.write(isKept ? header : undefined);
  authorization.set(header);
}
