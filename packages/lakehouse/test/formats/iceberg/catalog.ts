import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { parseJson, toJson } from '../../../src/formats/iceberg/json.ts';

export interface Call {
  readonly method: string;
  readonly url: URL;
  readonly body: string;
  readonly authorization?: string;
}

export interface Reply {
  readonly status: number;
  readonly json?: object;
  readonly headers?: Record<string, string>;
}

export interface Entry {
  readonly 'metadata-location': string;
  readonly metadata: any;
}

/** Writes a metadata file under the table's location. */
type Save = (path: string, bytes: Buffer) => Promise<void>;

export const refusal = (status: number, message: string): Reply => ({
  status,
  json: { error: { code: status, type: 'TestException', message } },
});

/** As much of Iceberg's REST catalog as we use, with atomic commits. Its prefix is its warehouse. */
export class TestCatalog {
  readonly namespaces = new Set<string>();
  /** By name, with dots. */
  readonly tables = new Map<string, Entry>();

  async answer({ method, url, body }: Call, save?: Save): Promise<Reply> {
    const route = url.pathname.split('/v1/')[1]!.split('/').map(decodeURIComponent);
    if (route[0] === 'config') {
      return {
        status: 200,
        json: { defaults: {}, overrides: { prefix: url.searchParams.get('warehouse') } },
      };
    }
    if (route[0] !== 'house') return refusal(400, 'No such warehouse');
    const request: any = body === '' ? undefined : parseJson(body);
    const namespace = route[2]?.replaceAll('\x1f', '.');
    if (namespace === undefined) return this.createNamespace(request.namespace);
    if (!this.namespaces.has(namespace)) return refusal(404, 'No such namespace');
    if (route.length === 3) return { status: 200, json: {} };
    const name = `${namespace}.${route[4] ?? request.name}`;
    const entry = this.tables.get(name);
    if (route.length === 4) {
      return entry ? refusal(409, 'It exists') : this.replace(name, undefined, newTable(request), save);
    }
    if (!entry) return refusal(404, 'No such table');
    if (method === 'GET') return { status: 200, json: entry };
    if (method === 'DELETE') return { status: this.tables.delete(name) ? 204 : 404 };
    const unmet = request.requirements.find((each: any) => !isMet(each, entry.metadata));
    return unmet
      ? refusal(409, unmet.type)
      : this.replace(name, entry, updated(entry, request.updates), save);
  }

  private createNamespace(levels: string[]): Reply {
    if (levels.length > 1 && !this.namespaces.has(levels.slice(0, -1).join('.')))
      return refusal(404, 'No parent');
    if (this.namespaces.has(levels.join('.'))) return refusal(409, 'It exists');
    this.namespaces.add(levels.join('.'));
    return { status: 200, json: {} };
  }

  private async replace(name: string, old: Entry | undefined, metadata: any, save?: Save): Promise<Reply> {
    const number = old ? parseInt(old['metadata-location'].split('/').at(-1)!) + 1 : 0;
    const path = `metadata/${String(number).padStart(5, '0')}-${randomUUID()}.metadata.json`;
    await save?.(path, Buffer.from(toJson(metadata)));
    if (this.tables.get(name) !== old) return refusal(409, 'It has changed');
    const entry = { 'metadata-location': `${metadata.location}/${path}`, metadata };
    this.tables.set(name, entry);
    return { status: 200, json: entry };
  }
}

function newTable({ location, schema, 'partition-spec': spec, properties }: any) {
  const { 'format-version': version = '1', ...others } = properties;
  return {
    'format-version': Number(version),
    'table-uuid': randomUUID(),
    location,
    'last-sequence-number': 0,
    'last-updated-ms': 0,
    'last-column-id': 21,
    schemas: [schema],
    'current-schema-id': 0,
    'partition-specs': [spec],
    'default-spec-id': 0,
    'last-partition-id': 999 + spec.fields.length,
    properties: others,
    'current-snapshot-id': -1,
    snapshots: [],
    refs: {},
    'metadata-log': [],
  };
}

function isMet(requirement: any, metadata: any): boolean {
  switch (requirement.type) {
    case 'assert-table-uuid':
      return requirement.uuid === metadata['table-uuid'];
    case 'assert-ref-snapshot-id':
      return requirement['snapshot-id'] === (metadata.refs[requirement.ref]?.['snapshot-id'] ?? null);
    default:
      return requirement['current-schema-id'] === metadata['current-schema-id'];
  }
}

function updated({ metadata, 'metadata-location': url }: Entry, updates: any[]) {
  const log = [
    ...metadata['metadata-log'],
    { 'metadata-file': url, 'timestamp-ms': metadata['last-updated-ms'] },
  ];
  return updates.reduce((old, update) => ({ ...old, ...effectOf(update, old) }), {
    ...metadata,
    'metadata-log': log.slice(-2),
  });
}

function effectOf({ action, ...update }: any, old: any): object {
  switch (action) {
    case 'add-schema': {
      const schema = { ...update.schema, 'schema-id': old.schemas.length };
      return { schemas: [...old.schemas, schema], 'last-column-id': update['last-column-id'] };
    }
    case 'set-current-schema':
      return { 'current-schema-id': old.schemas.length - 1 };
    case 'add-snapshot':
      return {
        // Newest first, since no order is promised.
        snapshots: [update.snapshot, ...old.snapshots],
        'last-sequence-number': update.snapshot['sequence-number'],
        'last-updated-ms': update.snapshot['timestamp-ms'],
      };
    case 'set-snapshot-ref': {
      const id = update['snapshot-id'];
      return {
        'current-snapshot-id': id,
        refs: { ...old.refs, main: { type: 'branch', 'snapshot-id': id } },
      };
    }
    case 'set-properties':
      return { properties: { ...old.properties, ...update.updates } };
    case 'remove-snapshots':
      return {
        snapshots: old.snapshots.filter((each: any) => !update['snapshot-ids'].includes(each['snapshot-id'])),
      };
    default:
      throw new Error(`The catalog does not know ${action}`);
  }
}

/** On loopback. Without a reply, the connection is cut. */
export async function serve(answer: (call: Call) => Reply | undefined | Promise<Reply | undefined>) {
  const server = createServer((request, response) => {
    void text(request).then(async (body) => {
      const { method = '', url = '', headers } = request;
      const reply = await answer({
        method,
        url: new URL(url, origin),
        body,
        authorization: headers.authorization,
      });
      if (reply) response.writeHead(reply.status, reply.headers).end(reply.json && toJson(reply.json));
      else response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
