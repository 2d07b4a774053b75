import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { describeWith, startCluster } from '../support/index.ts';
import { button, card, inspect, link, sees, tabTo, topicRoute, useChromium } from './browser.ts';

const TOPIC = 'shop/orders/paid';

describeWith('etcd', "a cluster's console", () => {
  describeWith('chromium', 'over TLS', (chromium) => {
    const tabs = useChromium(chromium);
    let cluster, admin, client, producer;

    beforeAll(async () => {
      cluster = await startCluster({ secured: true, bookies: 4 });
      admin = new AdminClient({ url: cluster.grpcUrl, ...cluster.access });
      client = new Client({ url: cluster.grpcUrl, ...cluster.access });
      await admin.createTenant({ tenant: 'shop' });
      await admin.createNamespace({ namespace: 'shop/orders', bundles: 2 });
      producer = await client.createProducer({ topic: TOPIC });
      await producer.send({ value: 'first' });
    });
    afterAll(async () => {
      admin.close();
      await client.close();
      await cluster.close();
    });

    async function open(broker, route) {
      const page = await tabs.open(broker.httpUrl, route);
      await page.getByRole('textbox', { name: 'Token' }).fill(cluster.access.token);
      await page.keyboard.press('Enter');
      return page;
    }

    test('maps bundles with their load, and unloads and splits them by keyboard', async () => {
      const page = await open(cluster.brokers[0], 'brokers?search=shop');
      const { keyboard } = page;
      const dialog = page.getByRole('dialog');
      const strip = page.getByRole('listbox', { name: 'Bundles of shop/orders' });
      const [{ bundle, broker: owner }] = (await admin.lookupTopic({ topic: TOPIC })).locations;
      const other = (await admin.listBrokers({})).brokers.find(({ id }) => id !== owner).id;
      await sees(card(page, 'Load'), owner, other, 'leader');

      const sending = setInterval(() => void producer.send({ value: 'more' }), 20);
      try {
        await strip
          .getByRole('option', { name: new RegExp(`^${bundle}: ${owner}, 1\\stopic, [1-9]`) })
          .waitFor();
      } finally {
        clearInterval(sending);
      }
      await tabTo(strip);
      await keyboard.press('ArrowRight');
      if (!bundle.startsWith('0x00000000')) await keyboard.press('ArrowRight');
      await sees(page.getByRole('group', { name: 'The chosen bundle' }), bundle, owner);
      await inspect(page, 'brokers');

      await tabTo(button(page, 'Unload…'));
      await keyboard.press('Enter');
      await dialog.waitFor();
      await keyboard.press('ArrowDown');
      await tabTo(button(dialog, 'Unload'));
      await keyboard.press('Enter');
      await sees(page.getByRole('complementary'), `${bundle} is now served by ${other}.`);
      expect((await admin.lookupTopic({ topic: TOPIC })).locations).toMatchObject([{ broker: other }]);

      await tabTo(button(page, 'Split…'));
      await keyboard.press('Enter');
      await tabTo(button(dialog, 'Split'));
      await keyboard.press('Enter');
      await strip.getByRole('option').nth(2).waitFor();
      const widths = await strip
        .getByRole('option')
        .evaluateAll((options: any[]) => options.map(({ style }) => Math.round(parseFloat(style.width))));
      expect(widths.sort()).toEqual([25, 25, 50]);
      expect((await admin.listBundles({ namespace: 'shop/orders' })).bundles).toHaveLength(3);
    });

    test("shows a ledger's bookies, and follows one that goes down and is drained", async () => {
      await producer.send({ value: 'after the move' });
      const { ledgers } = await admin.getTopicInternals({ topic: TOPIC });
      const addresses = ledgers[0].fragments[0].bookies.map(({ address }) => address);
      const page = await open(cluster.brokers[1], topicRoute(TOPIC, 'ledgers'));
      await sees(page.getByRole('row'), ...addresses, 'ensemble 3, written to 3, confirmed by 2');

      await link(page, 'Bookies').click();
      await sees(card(page, 'Repair and draining'), 'No bookie is down or draining.');
      const [address] = addresses;
      const row = card(page, 'Disks').getByRole('row').filter({ hasText: address });
      const [down, spare] = [
        cluster.bookies.find((each) => each.address === address),
        cluster.bookies.find((each) => !addresses.includes(each.address)),
      ];
      await down.stop();
      await sees(row, 'down');
      await sees(
        card(page, 'Repair and draining'),
        `Repairing the replicas of ${address}`,
        /[1-9]\d* left/,
        'Repair starts in',
      );
      await sees(page.locator('.notice'), 'under-replicated');
      await inspect(page, 'bookies');

      // With the spare frozen, the drain lasts long enough to be seen.
      spare.pause();
      await admin.decommissionBookie({ bookie: address });
      await sees(card(page, 'Repair and draining'), `Draining ${address}`);
      spare.resume();
      await sees(row, 'decommissioned');
      await sees(page.locator('.figures'), 'Under-replicated ledgers0');
    });
  });
});
