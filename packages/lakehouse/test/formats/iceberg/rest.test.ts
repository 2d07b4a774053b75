import { inspect } from 'node:util';
import { ManualClock } from '@geminga/runtime/testing';
import { REQUEST_TIMEOUT_MS } from '../../../src/formats/iceberg/http.ts';
import { type CatalogCredentials, openIceberg } from '../../../src/formats/iceberg/index.ts';
import { MemoryStore } from '../../support/stores.ts';
import { labelsOf, OTHER_ID, TABLE_ID, Writer } from '../fixture.ts';
import { type Call, refusal, type Reply, serve, TestCatalog } from './catalog.ts';

const NAME = 'public.default.t';
const SECRET = 'very s&cret';

let server: Awaited<ReturnType<typeof serve>>;
let catalog: TestCatalog;
let store: MemoryStore;
let clock: ManualClock;
let answer: (call: Call) => Reply | undefined | Promise<Reply | undefined>;
let credentials: CatalogCredentials | undefined;

beforeAll(async () => {
  server = await serve((call) => answer(call));
});
afterAll(() => server.stop());
beforeEach(() => {
  [catalog, store, clock, credentials] = [new TestCatalog(), new MemoryStore(), new ManualClock(), undefined];
  answer = (call) => catalog.answer(call, (path, bytes) => store.write(path, bytes));
});

function writer({ id = TABLE_ID, at = store, url = `${server.origin}/api/?warehouse=house` } = {}): Writer {
  const options = { store: at, id, namespace: ['public', 'default'], name: 't', isPartitioned: true, clock };
  const given = url === 'none' ? undefined : { url, credentials: () => Promise.resolve(credentials) };
  return new Writer(openIceberg(options, given), at, true);
}

/** Only for the next commit. `pass` hands it to the catalog. */
function atCommit(act: (pass: () => Promise<Reply>) => ReturnType<typeof answer>): void {
  const usual = answer;
  answer = (call) => {
    if (call.method !== 'POST' || !call.url.pathname.endsWith('/tables/t')) return usual(call);
    answer = usual;
    return act(() => catalog.answer(call));
  };
}

const failureOf = (work: Promise<unknown>) => work.then(() => undefined).catch((error) => error);

describe('commits through a catalog', () => {
  test.each([0, 1])('are fenced if version %d is followed while they are on their way', async (version) => {
    if (version > 0) await writer().commit();
    atCommit((pass) =>
      writer()
        .commit({ add: ['rival'] })
        .then(pass),
    );
    await expect(writer().commit({ add: ['late'] })).rejects.toMatchObject({ code: 'Fenced' });
    expect(labelsOf(await writer().table.load())).toEqual(['rival']);
  });

  test('do not go to a table that has taken the name meanwhile', async () => {
    const other = writer({ id: OTHER_ID, at: new MemoryStore('memory://other') });
    atCommit(async (pass) => {
      await writer().table.drop();
      atCommit(() => refusal(503, 'Not now'));
      await failureOf(other.commit());
      return pass();
    });
    await expect(writer().commit({ add: ['a'] })).rejects.toMatchObject({ code: 'AlreadyExists' });
    expect(await other.table.load()).toBeUndefined();
  });

  test.each<[string, Parameters<typeof atCommit>[0]]>([
    ['conflict with something that left the data alone', () => refusal(409, 'A property has changed')],
    ['are delivered twice', (pass) => pass().then(pass)],
  ])('are made once if they %s', async (_, act) => {
    atCommit(act);
    const made = await writer().commit({ add: ['a'] });
    expect([made.version, labelsOf(made), catalog.tables.get(NAME)!.metadata.snapshots.length]).toEqual([
      1,
      ['a'],
      1,
    ]);
  });

  test.each([refusal(504, 'Who knows'), undefined])(
    'are found by a load after the answer %j',
    async (reply) => {
      const one = writer();
      atCommit((pass) => pass().then(() => reply));
      await expect(one.commit({ add: ['a'] })).rejects.toMatchObject({ code: 'Unavailable' });
      expect(labelsOf(await one.table.load())).toEqual(['a']);
    },
  );

  test('time out, and keep their files while they can still be made', async () => {
    const one = writer();
    await one.commit();
    let deliver: () => Promise<Reply>;
    atCommit((pass) => {
      deliver = pass;
      clock.advance(REQUEST_TIMEOUT_MS);
      return undefined;
    });
    const prepared = await one.prepare({ add: ['a'] });
    await expect(prepared.commit()).rejects.toMatchObject({ code: 'Timeout' });
    await one.table.sweep();
    await deliver!();
    expect(labelsOf(await writer().table.load())).toEqual(['a']);
    expect([store.objects.has(prepared.added[0]!.path), clock.pendingTimers]).toEqual([true, 0]);
  });
});

describe('a table in a catalog', () => {
  test('is left alone by another that wants its name', async () => {
    await writer().commit({ add: ['a'] });
    const at = new MemoryStore('memory://other');
    const { table } = writer({ id: OTHER_ID, at });
    await at.write(table.draft(undefined).pathOf('orphan', 0), Buffer.of(1));
    await expect(table.load()).rejects.toMatchObject({
      code: 'AlreadyExists',
      message: expect.stringContaining(NAME),
    });
    await table.drop();
    expect([at.objects.size, labelsOf(await writer().table.load())]).toEqual([0, ['a']]);
  });

  test.each([
    [{}, { url: 'none' }],
    [{ url: 'none' }, {}],
  ])('never shares its location with one that has none', async (first, second) => {
    await writer(first).commit({ add: ['a'] });
    await expect(writer(second).commit()).rejects.toMatchObject({ code: 'AlreadyExists' });
  });

  test.each<[string, (request: any) => void]>([
    ['was put at', (request) => (request.location = 'memory://elsewhere')],
    ['columns and ids', (request) => (request.schema.fields[7].type['key-id'] = 99)],
    [
      'use a catalog that numbers',
      (request) => (request.schema.fields[8].id = request['partition-spec'].fields[0]['source-id'] = 99),
    ],
  ])('is refused if the catalog did not make it as asked: %s', async (words, alter) => {
    answer = (call) => {
      const request = call.url.pathname.endsWith('/tables') ? JSON.parse(call.body) : undefined;
      if (request) alter(request);
      return catalog.answer(request ? { ...call, body: JSON.stringify(request) } : call);
    };
    await expect(writer().commit()).rejects.toThrow(words);
  });

  test('names the snapshot that another engine made, to the last digit', async () => {
    await writer().commit();
    const snapshot = { 'snapshot-id': 9_007_199_254_740_993n, 'manifest-list': 'memory://table/snap-1.avro' };
    catalog.tables.get(NAME)!.metadata.snapshots.push(snapshot);
    const message = expect.stringContaining('snapshot 9007199254740993');
    await expect(writer().table.load()).rejects.toMatchObject({ code: 'DataDamaged', message });
  });

  test.each<[Reply, string]>([
    [refusal(403, 'No'), 'PermissionDenied'],
    [refusal(429, 'Slower'), 'Unavailable'],
    [{ status: 200 }, 'Unavailable'],
    [{ status: 307, headers: { location: '/v1/house/namespaces/gone/tables/t' } }, 'InvalidArgument'],
  ])('is neither taken for absent nor dropped on the answer %j', async (reply, code) => {
    await writer().commit();
    const objects = new Map(store.objects);
    answer = (call) => (call.url.pathname.endsWith('default/tables/t') ? reply : catalog.answer(call));
    await expect(writer().table.load()).rejects.toMatchObject({ code });
    await expect(writer().table.drop()).rejects.toMatchObject({ code });
    expect(store.objects).toEqual(objects);
  });

  test.each(['catalog', 'ftp://127.0.0.1', 'http://me:hunter2@127.0.0.1'])('cannot be at %s', (url) => {
    expect(() => writer({ url })).toThrow(
      /^An Iceberg catalog's URL must be an http or https URL without a user or password$/,
    );
  });
});

describe('credentials', () => {
  let valid: string;
  let grants: Call[];

  beforeEach(() => {
    [valid, grants] = ['given', []];
    answer = (call) => {
      if (call.url.pathname.endsWith('/tokens')) {
        if (new URLSearchParams(call.body).get('client_secret') !== `right ${SECRET}`) {
          return {
            status: 400,
            json: { error: 'invalid_client', error_description: `${call.body} ${SECRET}` },
          };
        }
        valid = `granted-${grants.push(call)}`;
        return { status: 200, json: { access_token: valid, expires_in: 100 } };
      }
      return call.authorization === `Bearer ${valid}`
        ? catalog.answer(call)
        : refusal(401, `Not ${call.authorization}`);
    };
  });

  test('can be a token that changes', async () => {
    const one = writer();
    credentials = { token: 'given\n' };
    await one.commit();
    [valid, credentials] = ['next', { token: 'next' }];
    expect((await one.commit()).version).toBe(2);
  });

  test('can be a client, whose token is renewed before it expires and when it is refused', async () => {
    const one = writer();
    credentials = { clientId: 'me', clientSecret: `right ${SECRET}` };
    await one.commit();
    expect(
      grants.map(({ url, body }) => [url.pathname, Object.fromEntries(new URLSearchParams(body))]),
    ).toEqual([
      [
        '/api/v1/oauth/tokens',
        {
          grant_type: 'client_credentials',
          client_id: 'me',
          client_secret: `right ${SECRET}`,
          scope: 'catalog',
        },
      ],
    ]);
    clock.advance(90_000);
    await one.commit();
    valid = 'revoked';
    await one.commit();
    credentials = { ...credentials, scope: 'all', tokenUrl: `${server.origin}/other/tokens` };
    await one.commit();
    expect(grants.map(({ url }) => url.pathname.split('/')[1])).toEqual(['api', 'api', 'api', 'other']);
    expect(grants.at(-1)!.body).toContain('scope=all');
  });

  test.each<[CatalogCredentials | undefined, string]>([
    [undefined, 'PermissionDenied'],
    [{ token: 'very-secret' }, 'PermissionDenied'],
    [{ token: 'very\nsecret' }, 'InvalidArgument'],
    [{ clientId: 'me', clientSecret: SECRET }, 'PermissionDenied'],
  ])('are not in the error when %j is refused', async (given, code) => {
    credentials = given;
    const error = await failureOf(writer().table.load());
    expect(error.code).toBe(code);
    expect(inspect(error)).not.toMatch(/\bvery/);
  });
});
