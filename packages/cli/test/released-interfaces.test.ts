// A program that was written against a release keeps working. See docs/upgrades.md.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { folderOf, releases } from '../../../e2e/releases/folders.ts';
import { CHECKS, crdsIn, protoChanges } from '../../../e2e/releases/interfaces.ts';
import { commandsOf, currentNames, nameChanges } from '../../../e2e/releases/names.ts';
import { kindsInCode, kindsMissingFrom, TRANSIENT_KINDS } from '../../../e2e/releases/record-kinds.ts';
import { crdChanges, schemaChanges } from '../../../e2e/releases/schema-changes.ts';
import { removeDirectory, temporaryDirectory } from '../../../e2e/support/server.ts';

describe.each(releases())('since release %s, no change would break a user of', (version) => {
  test.each(Object.entries(CHECKS))('%s', async (_, changesSince) => {
    expect([...(await changesSince(folderOf(version)))]).toEqual([]);
  });
});

test('every kind of metadata record is in a fixture, or is transient', () => {
  expect(kindsMissingFrom(releases().map(folderOf))).toEqual([]);
  expect(kindsInCode()).toEqual(expect.arrayContaining([...TRANSIENT_KINDS, 'topics']));
});

test('the check of the gRPC API finds what breaks, and passes what does not', async () => {
  const rows = [
    ['message A { string a = 1; }', 'message A { string a = 1; optional bool b = 2; } message New {}'],
    ['enum B { B_0 = 0; }', '/* Explained. */ enum B { B_0 = 0; B_1 = 1; }'],
    [
      'service C { rpc One(A) returns (A); }',
      'service C { rpc Two(A) returns (A); rpc One(A) returns (A); }',
    ],
    ['message D { string a = 1; }', 'message D { reserved 1; }', 'FIELD_NO_DELETE'],
    ['message E { string a = 1; }', 'message E { string b = 1; }', 'FIELD_SAME_NAME', 'FIELD_SAME_JSON_NAME'],
    ['message F { uint32 a = 1; }', 'message F { uint64 a = 1; }', 'FIELD_SAME_TYPE'],
    ['message G { optional bool a = 1; }', 'message G { bool a = 1; }', 'FIELD_SAME_CARDINALITY'],
    ['enum H { H_0 = 0; H_1 = 1; }', 'enum H { H_0 = 0; }', 'ENUM_VALUE_NO_DELETE'],
    ['message I {}', '', 'MESSAGE_NO_DELETE'],
    ['service J { rpc One(A) returns (A); }', 'service J {}', 'RPC_NO_DELETE'],
    [
      'service K { rpc One(A) returns (A); }',
      'service K { rpc One(A) returns (stream A); }',
      'RPC_SAME_SERVER_STREAMING',
    ],
    ['option java_package = "a";', 'option java_package = "b";', 'FILE_SAME_JAVA_PACKAGE'],
  ];
  const root = await temporaryDirectory();
  try {
    for (const [column, name] of ['was', 'now'].entries()) {
      await mkdir(join(root, name));
      const lines = ['syntax = "proto3";', 'package p;', ...rows.map((row) => row[column])];
      await writeFile(join(root, name, 'p.proto'), lines.join('\n'));
    }
    const changes = await protoChanges(join(root, 'was'), join(root, 'now'));
    expect(changes.map((line) => line.split(':')[0]).sort()).toEqual(
      rows.flatMap((row) => row.slice(2)).sort(),
    );
  } finally {
    await removeDirectory(root);
  }
});

describe('the check of schemas', () => {
  const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
  const rules = (...texts) => ({ 'x-kubernetes-validations': texts.map((rule) => ({ rule })) });
  const KEEPS_ALL = { 'x-kubernetes-preserve-unknown-fields': true };

  test.each<[object, object, string]>([
    [{ properties: { a: string } }, { properties: { b: string } }, 'x.a: it is gone'],
    [{ type: 'number' }, integer, 'x: its type was "number", and is "integer"'],
    [{}, string, 'x: its type was none, and is "string"'],
    [{ type: ['string', 'boolean'] }, string, 'x: its type was ["string","boolean"], and is "string"'],
    [{ enum: ['a', 'b'] }, { enum: ['a', 'c'] }, 'x: the value "b" is gone'],
    [{}, { enum: ['a'] }, 'x: it now takes only some values'],
    [{ required: ['a'] }, { required: ['a', 'b'] }, 'x: b is now required'],
    [{ maximum: 5 }, { maximum: 4 }, 'x: its maximum was 5, and is 4'],
    [{}, { maxLength: 9 }, 'x: its maxLength was none, and is 9'],
    [{}, { minimum: 0 }, 'x: its minimum was none, and is 0'],
    [{ minItems: 1 }, { minItems: 2 }, 'x: its minItems was 1, and is 2'],
    [{ pattern: 'a' }, { pattern: 'b' }, 'x: its pattern was "a", and is "b"'],
    [{}, { format: 'int32' }, 'x: its format was none, and is "int32"'],
    [rules('a'), rules('a', 'b'), 'x: it has the new rule b'],
    [{ default: 1 }, { default: 2 }, 'x: its default was 1, and is 2'],
    [{ default: false }, {}, 'x: its default was false, and is none'],
    [{}, { default: 1 }, 'x: its default was none, and is 1'],
    [{ nullable: true }, {}, 'x: its nullable was true, and is none'],
    [KEEPS_ALL, {}, 'x: its x-kubernetes-preserve-unknown-fields was true, and is none'],
    [KEEPS_ALL, { ...KEEPS_ALL, properties: { a: string } }, 'x.a: its type was none, and is "string"'],
    [{}, { 'x-kubernetes-list-type': 'set' }, 'x: its x-kubernetes-list-type was none, and is "set"'],
    [{}, { oneOf: [] }, 'x: its oneOf was none, and is []'],
    [{ items: string }, { items: integer }, 'x[]: its type was "string", and is "integer"'],
    [{ additionalProperties: string }, {}, 'x.*: it is gone'],
    [{}, { additionalProperties: false }, 'x.*: it is gone'],
    [{}, { propertyNames: { maxLength: 3 } }, 'x (names): its maxLength was none, and is 3'],
  ])('refuses %j becoming %j', (was, now, change) => {
    expect(schemaChanges(was, now, 'x')).toEqual([change]);
  });

  test.each<[object, object]>([
    [{ properties: {} }, { properties: { a: { required: ['b'], default: { b: 1 } } } }],
    [{ additionalProperties: false }, { additionalProperties: false, properties: { a: string } }],
    [{ additionalProperties: false }, {}],
    [{ description: 'a' }, { description: 'b' }],
    [integer, { type: 'number' }],
    [integer, { 'x-kubernetes-int-or-string': true }],
    [string, { type: ['string', 'boolean'] }],
    [{ enum: ['a'] }, { enum: ['b', 'a'] }],
    [{ enum: ['a'], required: ['a'], pattern: 'a', maximum: 1, ...rules('a') }, {}],
    [
      { minimum: 1, maxItems: 1 },
      { minimum: 0, maxItems: 2, minLength: 0, nullable: true },
    ],
    [rules('a'), { 'x-kubernetes-validations': [{ rule: 'a', message: 'put better' }] }],
  ])('passes %j becoming %j', (was, now) => {
    expect(schemaChanges(was, now, 'x')).toEqual([]);
  });
});

describe('the check of the CRDs', () => {
  const pool = crdsIn(folderOf('0.1.0')).find(({ spec }) => spec.names.kind === 'BrokerPool');
  const VERSION = 'BrokerPool/v1alpha1';
  const changesAfter = (change) => {
    const changed = JSON.parse(JSON.stringify(pool));
    change(changed.spec, changed.spec.versions[0], changed);
    return [...crdChanges([pool], [changed])];
  };

  test.each<[string, (spec, version, crd) => unknown]>([
    ['BrokerPool: it is gone', (_, __, crd) => (crd.metadata.name = 'pools.geminga.dev')],
    ['BrokerPool.scope: it was "Namespaced", and is "Cluster"', (spec) => (spec.scope = 'Cluster')],
    ['BrokerPool.names.shortNames: "gbrokers" is gone', (spec) => (spec.names.shortNames = ['gb'])],
    [`${VERSION}: it is gone`, (_, version) => (version.name = 'v1')],
    [`${VERSION}: it is gone`, (_, version) => (version.served = false)],
    [`${VERSION}.subresources.scale: it is gone`, (_, version) => delete version.subresources.scale],
    [
      `${VERSION}.spec.replicas: it is gone`,
      (_, { schema }) => delete schema.openAPIV3Schema.properties.spec.properties.replicas,
    ],
  ])('finds: %s', (found, change) => {
    expect(changesAfter(change)).toEqual([found]);
  });

  test('passes a new version, a new short name and other columns', () => {
    const changes = changesAfter((spec, version) => {
      spec.names.shortNames.push('gb');
      spec.versions.push({ ...version, name: 'v1' });
      Object.assign(version, { storage: false, additionalPrinterColumns: [] });
    });
    expect(changes).toEqual([]);
  });
});

describe('the check of names', () => {
  const changes = (was, now) => {
    const [released, current] = [was, now].map((declare) => {
      const program = new Command();
      declare(program);
      return Object.fromEntries(commandsOf(program, 'g'));
    });
    return [...nameChanges(released!, current!)];
  };
  const choices = (...values) => new Option('--as <form>').choices(values);

  test.each<[string[], (program: Command) => unknown, (program: Command) => unknown]>([
    [['g a: it is gone'], (g) => g.command('a'), (g) => g.command('b')],
    [['g: -a is gone'], (g) => g.option('-a, --all'), (g) => g.option('--all')],
    [['g: --all is gone'], (g) => g.option('--all'), (g) => g.option('--all <what>')],
    [['g: it now needs --to'], (g) => g.option('--to <a>'), (g) => g.requiredOption('--to <a>')],
    [['g: it now needs argument 1'], (g) => g.argument('[a]'), (g) => g.argument('<a>')],
    [['g: --as b is gone'], (g) => g.addOption(choices('a', 'b')), (g) => g.addOption(choices('a'))],
    [[], (g) => g.command('a'), (g) => g.command('b').alias('a').option('--new')],
    [[], (g) => g.argument('<a>').requiredOption('--to <a>'), (g) => g.argument('[b]').option('--to [b]')],
  ])('finds %j', (found, was, now) => {
    expect(changes(was, now)).toEqual(found);
  });

  test('sees settings, verbs, routes and exports', () => {
    expect(currentNames()).toMatchObject({
      'geminga bookie': expect.arrayContaining(['--data-dir VALUE']),
      'geminga admin topics create': expect.arrayContaining(['needs argument 1']),
      'DELETE /admin/v2/namespaces/*/*': expect.arrayContaining(['?force']),
      '@geminga/client': expect.arrayContaining(['Client as a value', 'ProducerOptions', 'ErrorCode']),
      '@geminga/client/schema': expect.arrayContaining(['schemas.int8']),
    });
  });
});
