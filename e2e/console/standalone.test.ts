import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { avro } from '@geminga/client/schema';
import { describeWith, startServer } from '../support/index.ts';
import { button, card, inspect, isFocused, link, sees, tabTo, topicRoute, useChromium } from './browser.ts';

const ORDER = avro({
  type: 'record',
  name: 'Order',
  fields: [
    { name: 'id', type: 'long' },
    { name: 'sku', type: 'string' },
  ],
});

describeWith('chromium', "standalone's console", (chromium) => {
  const tabs = useChromium(chromium);
  let server, admin, client;
  const open = (route, prepare?) => tabs.open(server.httpUrl, route, prepare);

  beforeAll(async () => {
    server = await startServer();
    admin = new AdminClient({ url: server.grpcAddress });
    client = new Client({ url: server.grpcAddress });
  });
  afterAll(async () => {
    admin.close();
    await client.close();
    await server.dispose();
  });

  /** Each is an entry of its own, behind the subscription `billing`. */
  async function publish(topic, messages, options = {}) {
    await admin.createSubscription({ topic, subscription: 'billing' });
    const producer = await client.createProducer({ topic, ...options });
    for (const message of messages) await producer.send(message);
    await producer.close();
  }
  const numbered = (count) => Array.from({ length: count }, (_, index) => ({ value: `message ${index}.` }));
  const backlogOf = async (topic) =>
    (await admin.getTopicStats({ topic })).stats.subscriptions[0].backlogEntries;

  test('says what is empty, and what does not exist', async () => {
    const page = await open('');
    await sees(card(page, 'Largest backlogs'), 'No topic in memory has a backlog.');
    await sees(card(page, 'Bookie disks'), 'writable', /\d+%/);
    await link(page, 'Topics').click();
    await sees(page, 'There are no topics here');
    await page.goto(`${server.httpUrl}/#/${topicRoute('nowhere')}`);
    await sees(page.getByRole('alert'), 'Could not load the topic.', 'nowhere');
    await page.goto(`${server.httpUrl}/#/nonsense`);
    await sees(page, 'No such page');

    await admin.createTopic({ topic: 'unused' });
    await page.goto(`${server.httpUrl}/#/${topicRoute('unused')}`);
    await sees(page, 'It has no subscription.', 'It stores nothing.');
    for (const [view, text] of Object.entries({
      Clients: 'No producer is connected.',
      Messages: 'No message is stored.',
      Ledgers: 'It has no ledger.',
      Schemas: 'It has no schema',
    })) {
      await link(page, view).click();
      await sees(page.locator('.empty'), text);
    }
  });

  test('charts throughput, latency and backlog as they change', async () => {
    await publish('busy', numbered(3));
    const page = await open('overview');
    await sees(card(page, 'Backlog'), /Entries3$/);
    const canvas = card(page, 'Messages').locator('canvas');
    const drawnBefore = await canvas.evaluate((element: any) => element.toDataURL());

    const consumer = await client.subscribe({ topic: 'busy', subscription: 'quick' });
    const producer = await client.createProducer({ topic: 'busy' });
    let isFlowing = true;
    const flow = (async () => {
      let sent = 0;
      for (; isFlowing; sent++) {
        await producer.send({ value: 'x' });
        await consumer.acknowledge(await consumer.receive());
      }
      return sent;
    })();
    try {
      await sees(card(page, 'Messages'), /Published[1-9]/, /Delivered[1-9]/);
      await sees(card(page, 'Latency'), /Publish p99\d/, /Delivery p99\d/, /Ack p99\d/);
    } finally {
      isFlowing = false;
    }
    const backlog = (3 + (await flow)).toLocaleString('en');
    await sees(card(page, 'Largest backlogs').getByRole('row'), 'public/default/busy', 'billing', backlog);
    expect(await canvas.evaluate((element: any) => element.toDataURL())).not.toBe(drawnBefore);
    await inspect(page, 'overview');
  });

  test('searches and pages names, and says where each policy comes from', async () => {
    await admin.createTenant({ tenant: 'shop' });
    await admin.createNamespace({
      namespace: 'shop/tills',
      policies: { deduplication: true, maxProducers: 7 },
    });
    await Promise.all(
      Array.from({ length: 110 }, (_, index) =>
        admin.createTopic({ topic: `shop/tills/till-${1000 + index}` }),
      ),
    );
    await admin.setPolicy({ level: 'cluster', name: 'maxSubscriptions', value: 99 });
    await admin.setPolicy({ level: 'topic', target: 'shop/tills/till-1107', name: 'maxProducers', value: 3 });

    const page = await open('tenants');
    await link(page, 'shop').click();
    await link(page, 'shop/tills').click();
    for (const [first, last] of [
      [1000, 1049],
      [1050, 1099],
      [1100, 1109],
    ]) {
      await sees(page.getByRole('table'), `till-${last}`);
      const names = await page.getByRole('table').getByRole('link').allTextContents();
      expect([names[0], names.length]).toEqual([`shop/tills/till-${first}`, last - first + 1]);
      if (last < 1109) await button(page, 'Next').click();
    }
    expect(await button(page, 'Next').isDisabled()).toBe(true);
    await page.getByRole('searchbox').fill('.*');
    await sees(page, 'No topic has “.*” in its name.');
    await page.getByRole('searchbox').fill('L-1107');
    await link(page, 'shop/tills/till-1107').waitFor();
    await inspect(page, 'topics');

    await link(page, 'shop/tills/till-1107').click();
    await link(page, 'Policies').click();
    const rows = page.getByRole('row');
    await sees(rows, /^maxProducers/, /3topic$/);
    await sees(rows, /^deduplication/, /truenamespaceshop\/tills$/);
    await sees(rows, /^maxSubscriptions/, /99cluster$/);
    await sees(rows, /^messageTtl/, /seconds: -1default$/);
    await inspect(page, 'policies');
    await page.goBack();
    await page.goBack();
    expect(await page.getByRole('searchbox').inputValue()).toBe('L-1107');

    await admin.setQuota({ level: 'namespace', target: 'shop/tills', quota: { topics: 220 } });
    await link(page, 'Quota').click();
    await sees(rows, 'Topics', '110', '220', '50%');
  });

  test('explains a topic, and shows its consumers and where its ledgers live', async () => {
    const topic = 'stuck';
    await admin.createTopic({ topic });
    await admin.setPolicy({ level: 'topic', target: topic, name: 'maxUnackedMessagesPerConsumer', value: 2 });
    await publish(topic, numbered(5));
    const consumer = await client.subscribe({
      topic,
      subscription: 'billing',
      mode: 'shared',
      name: 'worker-1',
    });
    await consumer.receive();
    await admin.createSubscription({ topic, subscription: 'archive', position: 'earliest' });

    const page = await open(topicRoute(topic));
    await sees(
      card(page, 'Subscriptions').locator('.item'),
      /^billing/,
      'worker-1',
      'geminga admin topics set-max-unacked',
    );
    await sees(
      card(page, 'Subscriptions').locator('.item'),
      /^archive stuck/,
      /no consumer/i,
      'gives messages up',
    );
    await sees(card(page, 'What holds its storage'), 'Subscription "archive" holds');
    await inspect(page, 'explanation');

    await link(page, 'Clients').click();
    await sees(page.getByRole('table', { name: 'Consumers of billing' }), 'worker-1', 'at its limit');
    await link(page, 'Ledgers').click();
    await sees(page.getByRole('row'), 'messages', 'open', 'ensemble 1', 'subscription billing');
    await admin.setPolicy({
      level: 'topic',
      target: topic,
      name: 'lakehouse',
      value: { format: 'iceberg', bookieSeconds: 0 },
    });
    await admin.offloadTopic({ topic });
    await sees(card(page, 'Table'), 'iceberg', 'caught up');
    await admin.trimTopic({ topic });
    await sees(page.getByRole('row'), 'offloaded', 'only in the table');
    await inspect(page, 'ledgers');
  });

  test('browses messages by their schema, and publishes one', async () => {
    const topic = 'orders';
    const orders = Array.from({ length: 25 }, (_, id) => ({
      value: { id, sku: `SKU-${id}` },
      key: `customer-${id}`,
    }));
    await publish(topic, orders, { schema: ORDER });
    const page = await open(topicRoute(topic, 'schemas'));
    await sees(card(page, 'Schemas'), 'Version 0', 'AVRO', '"name": "Order"');

    await link(page, 'Messages').click();
    const newest = page.locator('summary').first();
    await sees(newest, 'customer-24', '{"id":24,"sku":"SKU-24"}');
    await button(page, 'Older').click();
    await sees(newest, '"SKU-4"');
    await page.getByLabel('From an id or a time').fill(await newest.locator('code').first().innerText());
    await button(page, 'Go').click();
    await sees(newest, '"SKU-23"');
    await page.getByLabel('From an id or a time').fill('2999-01-01');
    await button(page, 'Go').click();
    await sees(page, 'No message is stored there.');
    await button(page, 'Newest').click();

    const consumer = await client.subscribe({ topic, subscription: 'new', schema: ORDER });
    await button(page, 'Publish a message…').click();
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('Value').fill('{"id": 25}');
    await dialog.getByLabel('Key').fill('tester');
    await dialog.getByLabel('Properties').fill('origin');
    await button(dialog, 'Publish').click();
    await sees(dialog.getByRole('alert'), 'Line 1 of the properties is not KEY=VALUE.');
    await dialog.getByLabel('Properties').fill('origin=a=b');
    await button(dialog, 'Publish').click();
    await sees(dialog.getByRole('alert'), 'sku');
    await inspect(page, 'publish');
    await dialog.getByLabel('Value').fill('{"id": 25, "sku": "typed"}');
    await button(dialog, 'Publish').click();
    const { value, key, properties } = await consumer.receive();
    expect({ value, key, properties }).toEqual({
      value: { id: 25, sku: 'typed' },
      key: 'tester',
      properties: { origin: 'a=b' },
    });

    await sees(newest, 'typed');
    await newest.click();
    await sees(page.getByRole('group', { name: 'Value' }), '"sku": "typed"');
    await inspect(page, 'messages');
  });

  test('skips and resets only on a confirmation, by keyboard alone', async () => {
    const topic = 'by-keyboard';
    await publish(topic, numbered(9));
    const page = await open(`topics?search=${topic}`);
    const { keyboard } = page;
    const dialog = page.getByRole('dialog');
    const activate = async (target) => {
      await tabTo(target);
      await keyboard.press('Enter');
    };
    await activate(button(page, 'Skip to the page'));
    await activate(link(page, `public/default/${topic}`));
    await sees(page.locator('h1:focus'), topic);
    await activate(link(page, 'Clients'));

    for (const key of ['Escape', 'Enter']) {
      await activate(button(page, 'Skip…'));
      await dialog.waitFor();
      await keyboard.press(key);
      await dialog.waitFor({ state: 'detached' });
      expect([await isFocused(button(page, 'Skip…')), await backlogOf(topic)]).toEqual([true, 9]);
    }

    await activate(button(page, 'Skip…'));
    await tabTo(dialog.getByLabel('How many'));
    await keyboard.type('2');
    await keyboard.press('Enter');
    await sees(page.getByRole('complementary'), /billing skipped 2\sentries/);
    expect(await backlogOf(topic)).toBe(7);

    await activate(button(page, 'Reset…'));
    await inspect(page, 'reset');
    await activate(button(dialog, 'Reset'));
    await sees(page.getByRole('group', { name: 'Subscription billing' }), 'Backlog entries9');
  });

  test('moves the subscription of a partitioned topic, and only once for a double click', async () => {
    const topic = 'parted';
    await admin.createTopic({ topic, partitions: 2 });
    await publish(`${topic}-partition-1`, numbered(6));
    const { entry } = await admin.examineEntry({ topic: `${topic}-partition-1`, ordinal: 2 });
    const page = await open(topicRoute(topic, 'clients'));
    const dialog = page.getByRole('dialog');
    async function confirm(verb, choice, fields = {}) {
      await button(page, `${verb}…`).click();
      await dialog.getByRole('radio', { name: choice }).check();
      for (const [label, text] of Object.entries<string>(fields)) await dialog.getByLabel(label).fill(text);
      await button(dialog, verb).evaluate((element: any) => [element.click(), element.click()]);
      await dialog.waitFor({ state: 'detached' });
      return backlogOf(topic);
    }
    expect(await confirm('Skip', 'The oldest entries', { Partition: '1' })).toBe(5);
    expect(
      await confirm('Reset', 'A message', {
        Partition: '1',
        'Message id': `${entry.position.ledgerId}:${entry.position.entryId}`,
      }),
    ).toBe(2);
    await button(page, 'Reset…').click();
    await dialog.getByRole('radio', { name: 'A message' }).check();
    await dialog.getByLabel('Message id').fill(`${entry.position.ledgerId}:0`);
    await button(dialog, 'Reset').click();
    await sees(dialog.getByRole('alert'), 'parted-partition-0 has no message');
    await button(dialog, 'Cancel').click();
    expect(await confirm('Reset', 'A time', { 'Published at or after': '2020-01-01T00:00' })).toBe(6);
    expect(await confirm('Skip', 'The whole backlog')).toBe(0);
  });

  test('asks less often about many partitions, and survives an answer that it cannot show', async () => {
    await admin.createTopic({ topic: 'wide', partitions: 250 });
    const page = await open(topicRoute('wide', 'messages'));
    await sees(page, /refreshed every 6\ss/);
    for (const typed of ['99', '999']) await page.getByLabel('Partition').fill(typed);
    await sees(page, 'Partition 99 is chosen');

    // React logs the exception.
    page.removeAllListeners('console');
    await page.route('**/ListBookies', (route) => route.fulfill({ json: {} }));
    await link(page, 'Bookies').click();
    await sees(page.getByRole('alert'), 'The console could not show this.');
    await link(page, 'Tenants').click();
    await sees(page.getByRole('table'), 'public');
  });

  test("shows users' names and messages as text", async () => {
    const markup = (kind) => `<img src=x onerror=alert('${kind}')>&amp;`;
    const topic = `${markup('topic')} #?%25+&tab=x`;
    await admin.uploadSchema({ topic, type: 'STRING', properties: { note: markup('schema') } });
    await admin.createSubscription({ topic, subscription: markup('subscription') });
    await client.subscribe({ topic, subscription: markup('subscription'), name: markup('consumer') });
    const producer = await client.createProducer({ topic, name: markup('producer') });
    await producer.send({
      value: `${markup('value')}\u202eevil\u001b[2J`,
      key: markup('key'),
      properties: { [markup('name')]: markup('property') },
    });

    const page = await open('topics?search=onerror');
    const seesAsText = async (...kinds) => {
      await sees(page.getByRole('main'), ...kinds.map(markup));
      expect(await page.locator('img').count()).toBe(0);
    };
    await link(page, `public/default/${topic}`).click();
    await seesAsText('topic', 'subscription', 'consumer');
    expect([await page.locator('h1').textContent(), await page.title()]).toEqual([
      topic,
      `${topic} · Geminga`,
    ]);
    await link(page, 'Clients').click();
    await seesAsText('producer', 'consumer');
    await link(page, 'Schemas').click();
    await seesAsText('schema');
    await link(page, 'Messages').click();
    await page.locator('summary').click();
    await seesAsText('key', 'value', 'name', 'property', 'producer');
    expect(await page.getByRole('group', { name: 'Value' }).textContent()).toBe(
      String.raw`${markup('value')}\u202eevil\u001b[2J`,
    );
    await inspect(page, 'awkward');
  });

  test("follows the system's theme until one is chosen, and remembers that", async () => {
    const page = await open('bookies', (blank) => blank.emulateMedia({ colorScheme: 'dark' }));
    const isDark = async () => {
      await page.getByLabel('Theme').waitFor();
      return (
        Number(/\d+/.exec(await page.evaluate('getComputedStyle(document.body).backgroundColor'))![0]) < 128
      );
    };
    expect(await isDark()).toBe(true);
    await page.getByLabel('Theme').selectOption('Light');
    expect(await isDark()).toBe(false);
    await page.reload();
    expect(await isDark()).toBe(false);
  });

  test('shows that it is loading, keeps old figures while the broker is away, and recovers', async () => {
    let hold;
    const held = new Promise<any>((resolve) => (hold = resolve));
    const page = await open('bookies', (blank) => blank.route('**/ListBookies', hold, { times: 1 }));
    await sees(page.getByRole('status'), 'Loading the bookies…');
    await (await held).continue();
    await sees(card(page, 'Disks'), 'writable');

    await server.stop();
    await sees(
      page.getByRole('alert'),
      'Could not refresh the bookies.',
      'The broker cannot be reached.',
      'This is how it was at',
    );
    await sees(card(page, 'Disks'), 'writable');
    await inspect(page, 'unreachable');
    await link(page, 'Tenants').click();
    await sees(page.getByRole('alert'), 'Could not load tenants.');
    await server.restart();
    await button(page, 'Try again').click();
    await sees(page.getByRole('table'), 'public');
    expect(await page.getByRole('alert').count()).toBe(0);
  });
});
