import type { Clock } from '@geminga/runtime';
import { jest } from '@jest/globals';
import { TABLE_FORMAT_VERSION, type Table, type TableOptions } from '../../../src/formats/api.ts';
import { openIceberg } from '../../../src/formats/iceberg/index.ts';
import type { ObjectStore } from '../../../src/stores/api.ts';
import { pathsIn } from '../../support/stores.ts';
import { describeTableContract } from '../contract.ts';
import { TestCatalog } from './catalog.ts';

/** Those of the table that was opened last. All its instances share a clock, and each has a path of its own. */
let current: { clock: Clock; catalog?: TestCatalog; stores: ObjectStore[] } | undefined;

function openInCatalog(options: TableOptions): Table {
  if (current?.clock !== options.clock) current = { clock: options.clock, stores: [] };
  const index = current.stores.push(options.store) - 1;
  return openIceberg(options, { url: `http://127.0.0.1/${index}?warehouse=house` });
}

/** Nothing is sent. The catalog uses the instance's store, so that requests can stop and sleep too. */
async function answerInProcess(input: unknown, init?: RequestInit): Promise<Response> {
  const url = input as URL;
  const store = current!.stores[parseInt(url.pathname.slice(1))]!;
  await pathsIn(store, 'a-step-for-each-request/');
  const found = current!.catalog ?? (await catalogOf(store));
  const catalog = (current!.catalog ??= found);
  const call = { method: init!.method!, url, body: (init!.body ?? '') as string };
  const { status, json } = await catalog.answer(call, (path, bytes) => store.write(path, bytes));
  return new Response(json && JSON.stringify(json), { status });
}

/** The contract copies a table by copying its store, so a new catalog takes on what is there. */
async function catalogOf(store: ObjectStore): Promise<TestCatalog> {
  const catalog = new TestCatalog();
  const path = (await pathsIn(store, 'metadata/')).findLast((each) => each.endsWith('.json'));
  if (path !== undefined) {
    const metadata = JSON.parse(String(await store.read(path)));
    catalog.namespaces.add('public.default');
    catalog.tables.set('public.default.t', { 'metadata-location': `${store.url}/${path}`, metadata });
  }
  return catalog;
}

function markAsNewer(): void {
  for (const { metadata } of current!.catalog!.tables.values()) {
    metadata.properties['geminga.format-version'] = String(TABLE_FORMAT_VERSION + 1);
  }
}

beforeAll(() => void jest.spyOn(globalThis, 'fetch').mockImplementation(answerInProcess));
afterAll(() => void jest.restoreAllMocks());

describeTableContract('Iceberg by location', (options) => openIceberg(options));
describeTableContract('Iceberg in a catalog', openInCatalog, markAsNewer);
