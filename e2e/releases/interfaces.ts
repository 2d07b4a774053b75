// Keeps a release's interfaces, and finds the changes since then that would break its users.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { POLICIES } from '@geminga/protocol';
import { parse } from 'yaml';
import { ROOT, run } from '../support/cli.ts';
import { readJson, writeJson } from './folders.ts';
import { currentNames, nameChanges } from './names.ts';
import { crdChanges, schemaChanges } from './schema-changes.ts';

const PROTOS = join(ROOT, 'packages/protocol/proto/geminga');
const CHART = join(ROOT, 'charts/geminga');
const BUF = [process.execPath, join(ROOT, 'e2e/node_modules/@bufbuild/buf/bin/buf')];
/** The strictest: it also guards the code that is generated from the files, and the JSON form. */
const BUF_CONFIG = JSON.stringify({ version: 'v1', breaking: { use: ['FILE'] } });
const BUF_FOUND_CHANGES = 100;

export function freezeInterfaces(folder: string): void {
  cpSync(PROTOS, join(folder, 'proto'), { recursive: true });
  cpSync(join(ROOT, 'crds'), join(folder, 'crds'), { recursive: true });
  cpSync(join(CHART, 'values.schema.json'), join(folder, 'values.schema.json'));
  writeJson(join(folder, 'policies.schema.json'), policySchema());
  writeJson(join(folder, 'names.json'), currentNames());
}

/** Each gives a line for every incompatible change since the release in `folder`. */
export const CHECKS: Record<string, (folder: string) => Iterable<string> | Promise<string[]>> = {
  'the gRPC API': (folder) => protoChanges(join(folder, 'proto'), PROTOS),
  'the CRDs': (folder) => crdChanges(crdsIn(folder), crdsIn(ROOT)),
  "the chart's values": (folder) =>
    schemaChanges(readJson(folder, 'values.schema.json'), readJson(CHART, 'values.schema.json'), 'values'),
  'the policies': (folder) =>
    schemaChanges(readJson(folder, 'policies.schema.json'), policySchema(), 'policies'),
  'commands, settings, routes and exports': (folder) =>
    nameChanges(readJson(folder, 'names.json'), currentNames()),
};

export async function protoChanges(released: string, current: string): Promise<string[]> {
  const flags = ['--against', released, '--config', BUF_CONFIG, '--error-format=json'];
  const { code, stdout, stderr } = await run([...BUF, 'breaking', current, ...flags]);
  if (code !== 0 && (code !== BUF_FOUND_CHANGES || stdout === ''))
    throw new Error(`buf has failed: ${stderr}`);
  const findings = stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
  return findings.map(({ type, message }) => `${type}: ${message}`);
}

export function crdsIn(folder: string): any[] {
  const directory = join(folder, 'crds');
  return readdirSync(directory).map((name) =>
    parse(readFileSync(join(directory, name), 'utf8'), { version: '1.1' }),
  );
}

/** The gRPC API carries policies as JSON, which buf does not see into. */
function policySchema(): object {
  const fields = Object.entries(POLICIES).map(([name, policy]) => [
    name,
    { ...policy.schema, default: policy.default },
  ]);
  return JSON.parse(JSON.stringify({ properties: Object.fromEntries(fields) }));
}
