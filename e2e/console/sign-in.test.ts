import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AdminClient } from '@geminga/client/admin';
import { describeWith, removeDirectory, runCli, startServer, temporaryDirectory } from '../support/index.ts';
import { button, inspect, link, sees, useChromium } from './browser.ts';

/** What `openssl passwd -apr1` makes of "hünter2". */
const HASH = '$apr1$ntGYiwxh$DLY6.qmzHDEhxAhS9DUza/';

describeWith('chromium', 'the console with authentication', (chromium) => {
  const tabs = useChromium(chromium);
  let cwd, server, admin, rootToken, tillToken;

  beforeAll(async () => {
    cwd = await temporaryDirectory();
    const tokens = async (words) => (await runCli(['tokens', ...words.split(' ')], { cwd })).stdout.trim();
    await writeFile(join(cwd, 'users'), `owner:${HASH}\n`);
    await tokens('create-secret-key --output secret');
    [server, rootToken, tillToken] = await Promise.all([
      startServer({ cwd, args: ['--token-secret-file=secret', '--password-file=users', '--superuser=root'] }),
      tokens('create --secret-file secret --subject root'),
      tokens('create --secret-file secret --subject till'),
    ]);
    admin = new AdminClient({ url: server.grpcAddress, token: rootToken });
    await admin.createTenant({ tenant: 'shop', adminRoles: ['owner'] });
    await admin.createNamespace({ namespace: 'shop/orders' });
    for (const topic of ['shop/orders/paid', 'shop/orders/refunded', 'salaries'])
      await admin.createSubscription({ topic, subscription: 'billing' });
    await admin.grantPermission({
      level: 'topic',
      target: 'shop/orders/paid',
      role: 'till',
      actions: ['produce'],
    });
  });
  afterAll(async () => {
    admin.close();
    await server.dispose();
    await removeDirectory(cwd);
  });

  async function signIn(page, token) {
    await page.getByRole('textbox', { name: 'Token' }).fill(token);
    await page.keyboard.press('Enter');
  }
  async function listed(page) {
    await page.getByRole('table').waitFor();
    return page.getByRole('table').getByRole('link').allTextContents();
  }
  const stored = (page) => page.evaluate('JSON.stringify([sessionStorage, localStorage, document.cookie])');

  test('a token opens the page that was asked for, until it is signed out or refused', async () => {
    const page = await tabs.open(server.httpUrl, 'topics');
    await signIn(page, `${rootToken}AA`);
    await sees(page.getByRole('alert'), /token/i);
    await inspect(page, 'sign-in');
    await signIn(page, '“pasted”');
    await sees(page.getByRole('alert'), 'printable ASCII');
    await signIn(page, ` ${rootToken} `);
    expect(await listed(page)).toHaveLength(3);
    await page.reload();
    await sees(page, 'Signed in as root');

    // As if it had expired.
    await page.route('**/ListBookies', (route) =>
      route.continue({ headers: { ...route.request().headers(), authorization: 'Bearer a.b.c' } }),
    );
    await link(page, 'Bookies').click();
    await sees(page, 'Sign in to Geminga');
    await page.unrouteAll();
    await signIn(page, tillToken);
    await sees(page.getByRole('alert'), 'You may not see the bookies.');
    await link(page, 'Topics').click();
    expect(await listed(page)).toEqual(['shop/orders/paid']);
    await button(page, 'Sign out').click();
    await sees(page, 'Sign in to Geminga');
    expect(await stored(page)).toBe('[{},{},""]');
  });

  test("a tenant's admin signs in by a password, which is not stored, and sees that tenant alone", async () => {
    const page = await tabs.open(server.httpUrl);
    await page.getByRole('radio', { name: 'Password' }).check();
    await page.getByLabel('User').fill('owner');
    await page.getByRole('textbox', { name: 'Password' }).fill('hünter2');
    await button(page, 'Sign in').click();
    expect(await listed(page)).toEqual(['shop/orders/paid', 'shop/orders/refunded']);
    expect(await page.getByRole('navigation').getByRole('link').allTextContents()).toEqual([
      'Tenants',
      'Namespaces',
      'Topics',
    ]);
    expect(await stored(page)).toBe('[{},{},""]');
    await page.goto(`${server.httpUrl}/#/overview`);
    await sees(page.getByRole('alert'), "You may not see the cluster's activity.");
  });

  test('a producer may publish, but not read or skip', async () => {
    const page = await tabs.open(server.httpUrl);
    const dialog = page.getByRole('dialog');
    await signIn(page, tillToken);
    expect(await listed(page)).toEqual(['shop/orders/paid']);
    await link(page, 'shop/orders/paid').click();
    await button(page, 'Publish a message…').click();
    await button(dialog, 'Publish').click();
    await sees(page.getByRole('complementary'), 'Published as');
    await link(page, 'Messages').click();
    await sees(page.getByRole('alert'), 'You may not see the messages.');
    await link(page, 'Clients').click();
    await button(page, 'Skip…').click();
    await button(dialog, 'Skip').click();
    await sees(dialog.getByRole('alert'), 'till');
    expect((await admin.getTopicStats({ topic: 'shop/orders/paid' })).stats.subscriptions).toMatchObject([
      { backlogEntries: 1 },
    ]);
  });
});
