import { Remembered } from './remembered.ts';
import { Store } from './store.ts';

export const THEMES = { system: 'System', light: 'Light', dark: 'Dark' } as const;
export type Theme = keyof typeof THEMES;

const remembered = new Remembered('localStorage', 'geminga.theme');
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

export const chosenTheme = new Store<Theme>(
  (['light', 'dark'] as const).find((theme) => theme === remembered.read()) ?? 'system',
);
/** What is shown. A canvas has to be told when that changes. */
export const shownTheme = new Store<'light' | 'dark'>('light');

export function chooseTheme(theme: Theme): void {
  remembered.write(theme);
  chosenTheme.set(theme);
  applyTheme();
}

export function applyTheme(): void {
  const chosen = chosenTheme.get();
  const shown = chosen !== 'system' ? chosen : systemIsDark.matches ? 'dark' : 'light';
  document.documentElement.dataset.theme = shown;
  shownTheme.set(shown);
}

systemIsDark.addEventListener('change', applyTheme);
