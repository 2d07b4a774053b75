import { readFileSync } from 'node:fs';
import { AdminClient } from '@geminga/client/admin';
import { systemRandom } from '@geminga/runtime';
import { parse } from 'yaml';
import { goodNames, misjudged, NAMES } from '../../packages/broker/test/names/table.ts';
import { clusterName, labels, roleName, zoneName } from '../../packages/cli/src/name-settings.ts';
import { DeclarationReconciler } from '../../packages/operator/src/declarations/reconciler.ts';
import { describeWith, ROOT, run, runCli, type Server, startServer } from '../support/index.ts';

let server: Server, admin: AdminClient;
beforeAll(async () => {
  server = await startServer();
  admin = new AdminClient({ url: server.grpcAddress });
  for (const name of ['python', 'declared'])
    await admin.createNamespace({ namespace: `public/${name}`, bundles: 1 });
});
afterAll(async () => {
  admin.close();
  await server.dispose();
});

const sorted = (names) => [...names].sort();
const topicsIn = (namespace) => sorted(goodNames('topic').map((name) => `persistent://${namespace}/${name}`));

describeWith('python', 'the official Python client', (python) => {
  test('gets the same verdicts, over either kind of lookup', async () => {
    // Python has no way to send half a surrogate pair.
    const names = NAMES.filter((name) => !/\p{Cs}/u.test(name));
    const command = [python, `${ROOT}e2e/names/peer.py`, server.pulsarUrl, server.httpUrl];
    const { stdout, stderr } = await run(command, { input: JSON.stringify(names) });
    const verdicts = JSON.parse(/^verdicts (.*)$/m.exec(stdout)?.[1] ?? stderr);
    for (const kind of ['topic', 'subscription']) {
      const verdictOn = (name) => Promise.resolve(verdicts[kind][names.indexOf(name)]);
      expect({ [kind]: await misjudged(kind, verdictOn, names) }).toEqual({ [kind]: [] });
    }
    expect(sorted((await admin.listTopics({ namespace: 'public/python' })).topics)).toEqual(
      topicsIn('public/python'),
    );
  });
});

describe('the operator', () => {
  const specOf = (plural) =>
    parse(readFileSync(`${ROOT}crds/${plural}.yaml`, 'utf8')).spec.versions[0].schema.openAPIV3Schema
      .properties.spec.properties;
  const [topic, cluster] = [specOf('topics'), specOf('clusters')];
  const grant = topic.grants.items.properties;
  const admits = ({ pattern, maxLength }, name) =>
    new RegExp(pattern, 'u').test(name) && [...name].length <= maxLength;

  test.each([
    ['tenant', topic.tenant],
    ['namespace', topic.namespace],
    ['topic', topic.name],
    ['role', grant.role],
    ['subscription', grant.subscriptions.items],
    ['cluster', cluster.name],
  ])('has a schema that takes every good name of a %s, and few others', (kind, schema) => {
    const admitted = NAMES.filter((name) => admits(schema, name));
    expect(admitted).toEqual(expect.arrayContaining(goodNames(kind)));
    const others = admitted.filter((name) => !goodNames(kind).includes(name));
    const isBeyondSchemas = (name) =>
      Buffer.byteLength(name) > 255 || /[\p{Cs}\p{Cf}\ufffd]|^__local__$/u.test(name);
    expect(others.filter((name) => !isBeyondSchemas(name))).toEqual([]);
  });

  test('creates a Topic with a good name, and reports any other as refused', async () => {
    const home = { namespace: 'ops', name: 'main' };
    const clusters: any = [
      { metadata: home, status: { conditions: [{ type: 'Available', status: 'True' }] } },
    ];
    const around = { clusters, named: () => [], inside: () => [], runs: () => true };
    async function declare(name) {
      let outcome;
      const reporter: any = { event() {}, status: (_, verdict) => (outcome = verdict) };
      const context: any = { admins: { any: () => admin }, reporter, random: systemRandom, resyncMs: 1000 };
      const spec = { tenant: 'public', namespace: 'declared', name, partitions: 0 };
      await new DeclarationReconciler(context, around).reconcile({
        kind: 'Topic',
        metadata: home,
        spec,
      } as any);
      return outcome.state === 'ready' || (outcome.reason === 'Refused' ? false : outcome);
    }
    expect(await misjudged('topic', declare)).toEqual([]);
    expect(sorted((await admin.listTopics({ namespace: 'public/declared' })).topics)).toEqual(
      topicsIn('public/declared'),
    );
  });
});

describe('the command', () => {
  const cli = (...args) => runCli(args, { env: { GEMINGA_URL: server.grpcAddress } });

  test.each([
    ['cluster', clusterName],
    ['zone', zoneName],
    ['role', roleName],
  ])('gives the same verdicts on the %s in a setting', async (kind, type) => {
    // Spaces around a setting are not part of it.
    const parses = (name) => Promise.resolve(type.parse(name) === name);
    expect(await misjudged(kind, parses)).toEqual([]);
  });

  test('takes labels as Kubernetes does', () => {
    expect(labels.parse('tier=gold, constructor=a/b')).toEqual({ tier: 'gold', constructor: 'a/b' });
    const bad = [
      'tier',
      'tier=',
      'a=b=c',
      'a=1,a=2',
      '__proto__=x',
      'a b=c',
      'a=订单',
      `a=${'n'.repeat(254)}`,
    ];
    expect(bad.filter((text) => labels.parse(text))).toEqual([]);
  });

  test('can spell every good name, and prints it as it is', async () => {
    const subscriptions = goodNames('subscription');
    const list = subscriptions.map((name) => `"${name.replaceAll('"', '""')}"`).join(', ');
    const message = ['-m', 'x', '-p', '__proto__=\x1b[2J'];
    expect(await cli('produce', ...message, '--', '-f')).toMatchObject({ code: 0 });
    const grant = [
      'admin',
      'topics',
      'grant-permission',
      '-r',
      '-r',
      '-a',
      'consume',
      '-s',
      list,
      '--',
      '-f',
    ];
    const [granted, listed, consumed] = await Promise.all([
      cli(...grant),
      cli('admin', 'topics', 'list', 'public/declared'),
      cli('consume', '-s', '--force', '-p', 'earliest', '-n', '1', '--', '-f'),
    ]);
    expect(granted).toMatchObject({ code: 0, stderr: '' });
    expect((await admin.getPermissions({ level: 'topic', target: '-f' })).permissions).toMatchObject([
      { role: '-r', subscriptions },
    ]);
    const { topics } = await admin.listTopics({ namespace: 'public/declared' });
    expect(listed.stdout).toBe(topics.map((topic) => `${topic}\n`).join(''));
    expect(consumed.stdout).toContain('__proto__=\\u001b[2J');
  });

  test.each([
    [
      'a bad name',
      ['admin', 'topics', 'create', '\x9b2J\u202e'],
      '"\\u009b2J\\u202e": the topic has a control character',
    ],
    ['a bad flag', ['produce', 't', '--\x1b[2J'], "unknown option '--\\u001b[2J'"],
  ])('keeps %s from driving the terminal', async (_, args, complaint) => {
    expect(await cli(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(complaint) });
  });
});
