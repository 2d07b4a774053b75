import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Browser, Locator, Page } from 'playwright-core';

const require = createRequire(import.meta.url);

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
/** Chromium logs each answer of 400 or more, and each connection that is refused. */
const FAILED_CALL = /^Failed to load resource/;

export interface Tabs {
  /** A tab with nothing stored, at `#/ROUTE` of the console at `url`. It closes after the test. */
  open(url: string, route?: string, prepare?: (page: Page) => Promise<unknown>): Promise<Page>;
}

/** One Chromium for a suite. A test fails if its pages throw, break their security policy, or ask another host. */
export function useChromium(executablePath: string): Tabs {
  let browser: Browser;
  const pages: Page[] = [];
  const faults: string[] = [];
  beforeAll(async () => {
    browser = await require('playwright-core').chromium.launch({ executablePath, args: FLAGS });
  });
  afterEach(async () => {
    for (const page of pages.splice(0)) await page.context().close();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser.close());

  return {
    async open(url, route = '', prepare) {
      const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ignoreHTTPSErrors: true });
      pages.push(page);
      page.on('pageerror', (error) => faults.push(`thrown: ${error.message}`));
      page.on('dialog', (dialog) => faults.push(`a script ran: ${dialog.message()}`));
      page.on('console', (line) => FAILED_CALL.test(line.text()) || faults.push(`logged: ${line.text()}`));
      page.on(
        'request',
        (request) => request.url().startsWith(`${url}/`) || faults.push(`asked: ${request.url()}`),
      );
      await prepare?.(page);
      await page.goto(`${url}/#/${route}`);
      return page;
    },
  };
}

export function topicRoute(name: string, tab = 'status'): string {
  return `topic?${new URLSearchParams({ name, tab }).toString()}`;
}

/** Waits until all the texts are within one element that `where` finds. */
export async function sees(where: Page | Locator, ...texts: (string | RegExp)[]): Promise<void> {
  const place = 'goto' in where ? where.locator('body') : where;
  const holding = texts.reduce((found, hasText) => found.filter({ hasText }), place);
  await holding
    .first()
    .waitFor()
    .catch(async (cause: unknown) => {
      throw new Error(
        `${texts.join(' and ')} did not appear in:\n${await place.page().locator('body').innerText()}`,
        { cause },
      );
    });
}

export function button(where: Page | Locator, name: string): Locator {
  return where.getByRole('button', { name, exact: true });
}

export function link(where: Page | Locator, name: string): Locator {
  return where.getByRole('link', { name, exact: true });
}

export function card(page: Page, name: string): Locator {
  return page.getByRole('region', { name, exact: true });
}

export function isFocused(target: Locator): Promise<boolean> {
  return target.evaluate((element) => element.matches(':focus'));
}

/** Presses Tab until `target` has the focus. */
export async function tabTo(target: Locator): Promise<void> {
  for (let presses = 0; !(await isFocused(target)); presses++) {
    if (presses === 40) throw new Error(`Tab does not reach ${String(target)}`);
    await target.page().keyboard.press('Tab');
  }
}

/**
 * Has axe check the page as it is, and its contrast in the other theme too. With CONSOLE_SCREENSHOTS, both are also
 * saved in that directory.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  await page.locator('.loading, [aria-busy=true]').first().waitFor({ state: 'detached' });
  if (!(await page.evaluate('"axe" in window')))
    await page.evaluate(readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8'));
  for (const [colorScheme, options] of [
    ['dark', { runOnly: ['color-contrast'] }],
    ['light', {}],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
    const directory = process.env.CONSOLE_SCREENSHOTS;
    if (directory) await page.screenshot({ path: join(directory, `${name}-${colorScheme}.png`) });
    const violations: any[] = await page.evaluate(
      `axe.run(${JSON.stringify({ ...options, preload: false, resultTypes: ['violations'] })}).then((result) => result.violations)`,
    );
    expect(violations.flatMap(({ help, nodes }) => nodes.map(({ html }) => `${help}: ${html}`))).toEqual([]);
  }
}
