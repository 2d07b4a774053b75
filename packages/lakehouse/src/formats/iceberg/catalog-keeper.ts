import { GemingaError } from '@geminga/protocol';
import { SYSTEM_SCHEMA } from '../../system-columns.ts';
import type { TableOptions } from '../api.ts';
import { readIfPresent } from '../objects.ts';
import type { Answer } from './http.ts';
import { isObject } from './json.ts';
import type { Head, Keeper, Update } from './keeper.ts';
import { catalogNumberOf, checkStoreIsOurs, metadataFilesIn } from './metadata-files.ts';
import {
  checkMetadata,
  currentSchema,
  ICEBERG_VERSION,
  initialProperties,
  ourMetadata,
  ownerOf,
  partitionSpec,
  VERSION_PROPERTY,
  versionOf,
} from './metadata.ts';
import { HINT_PATH } from './paths.ts';
import type { RestClient } from './rest-client.ts';
import { describesSchema, schemaToJson } from './schema-json.ts';

const NOT_FOUND = 404;
const CONFLICT = 409;
/** In `set-current-schema`, the one that the same request has added. */
const LAST_ADDED = -1;

/** A REST catalog writes the metadata files, and checks each commit's requirements. */
export class CatalogKeeper implements Keeper {
  private readonly title: string;

  constructor(
    private readonly options: TableOptions,
    private readonly client: RestClient,
  ) {
    this.title = `${[...options.namespace, options.name].join('.')} in the Iceberg catalog`;
  }

  async read(): Promise<Head | undefined> {
    const answer = await this.requestTable('GET');
    return answer.status === NOT_FOUND ? undefined : this.headIn(answer);
  }

  /** A catalog numbers the fields of a new table itself, so it gets only those that it will number as we do. */
  async start(): Promise<Head> {
    const { store, id, namespace, name, isPartitioned } = this.options;
    await checkStoreIsOurs(this.options);
    if (await readIfPresent(store, HINT_PATH)) {
      throw new GemingaError('AlreadyExists', `${store.url} holds a table that has no catalog`);
    }
    await this.createNamespace();
    const answer = await this.client.request('POST', namespace, 'tables', {
      name,
      location: store.url,
      schema: schemaToJson(SYSTEM_SCHEMA, 0),
      'partition-spec': partitionSpec(isPartitioned),
      properties: {
        ...initialProperties(id),
        'format-version': String(ICEBERG_VERSION),
        'write.metadata.delete-after-commit.enabled': 'true',
      },
    });
    const head = answer.status === CONFLICT ? await this.read() : this.headIn(answer);
    if (head === undefined) throw new GemingaError('AlreadyExists', answer.failure().message);
    return head;
  }

  async swap({ metadata }: Head, update: Update): Promise<Head | undefined> {
    const { snapshot, schema, expiredIds } = update;
    if (snapshot['parent-snapshot-id'] === undefined) this.checkLocation(metadata);
    const answer = await this.requestTable('POST', {
      identifier: { namespace: this.options.namespace, name: this.options.name },
      requirements: [
        { type: 'assert-table-uuid', uuid: metadata['table-uuid'] },
        {
          type: 'assert-ref-snapshot-id',
          ref: 'main',
          'snapshot-id': snapshot['parent-snapshot-id'] ?? null,
        },
        { type: 'assert-current-schema-id', 'current-schema-id': metadata['current-schema-id'] },
      ],
      updates: [
        ...(schema === undefined
          ? []
          : [
              { action: 'add-schema', schema, 'last-column-id': update.lastColumnId },
              { action: 'set-current-schema', 'schema-id': LAST_ADDED },
            ]),
        { action: 'add-snapshot', snapshot },
        {
          action: 'set-snapshot-ref',
          'ref-name': 'main',
          type: 'branch',
          'snapshot-id': snapshot['snapshot-id'],
        },
        { action: 'set-properties', updates: { [VERSION_PROPERTY]: String(update.version) } },
        // Older catalogs take only one id at a time.
        ...expiredIds.map((id) => ({ action: 'remove-snapshots', 'snapshot-ids': [id] })),
      ],
    });
    return answer.status === CONFLICT || answer.status === NOT_FOUND ? undefined : this.headIn(answer);
  }

  /** Not every catalog deletes the files that leave its log, or those of commits that failed. */
  async tidy({ metadata, url }: Head): Promise<void> {
    const kept = [url ?? '', ...(metadata['metadata-log'] ?? []).map((entry) => entry['metadata-file'])];
    const oldest = Math.min(...kept.map((each) => catalogNumberOf(each) ?? 0));
    if (oldest === 0) return;
    const paths = await metadataFilesIn(this.options);
    await this.options.store.delete(paths.filter((path) => (catalogNumberOf(path) ?? Infinity) < oldest));
  }

  async forget(): Promise<void> {
    const found = await this.requestTable('GET');
    const metadata = found.status === NOT_FOUND ? undefined : metadataIn(found);
    if (ownerOf(metadata) === this.options.id) {
      const answer = await this.requestTable('DELETE');
      if (!answer.isOk && answer.status !== NOT_FOUND) throw answer.failure();
    } else if (metadata?.location === this.options.store.url) {
      throw new GemingaError('AlreadyExists', `${this.title} is another table, and is kept at our location`);
    } else {
      await checkStoreIsOurs(this.options);
    }
  }

  /** From the top, as some catalogs want the parents first. One that we may not create can exist all the same. */
  private async createNamespace(): Promise<void> {
    const { namespace } = this.options;
    if ((await this.client.request('GET', namespace, '')).isOk) return;
    for (let depth = 1; depth <= namespace.length; depth++) {
      const answer = await this.client.request('POST', [], '', {
        namespace: namespace.slice(0, depth),
        properties: {},
      });
      if (depth === namespace.length && !answer.isOk && answer.status !== CONFLICT) throw answer.failure();
    }
  }

  private checkLocation(metadata: Head['metadata']): void {
    const { url } = this.options.store;
    // Hadoop writes `file:/data` for `file:///data`.
    const spell = (location: string): string => location.replace(/^file:\/+/, 'file:///').replace(/\/$/, '');
    if (spell(metadata.location) !== url) {
      throw new GemingaError(
        'InvalidArgument',
        `${this.title} was put at ${metadata.location}, and not at ${url}`,
      );
    }
  }

  private checkColumnsOfNew(metadata: Head['metadata']): void {
    if (versionOf(metadata) > 0 || metadata.snapshots?.length) return;
    if (describesSchema(currentSchema(metadata), SYSTEM_SCHEMA)) return;
    throw new GemingaError(
      'InvalidArgument',
      `${this.title} was not given the columns and ids that we asked for: use a catalog that numbers columns as Iceberg's Java library does, or none`,
    );
  }

  private requestTable(method: 'GET' | 'POST' | 'DELETE', body?: object): Promise<Answer> {
    const { namespace, name } = this.options;
    return this.client.request(method, namespace, `tables/${encodeURIComponent(name)}`, body);
  }

  private headIn(answer: Answer): Head {
    const url = answer.json['metadata-location'];
    const metadata = ourMetadata(metadataIn(answer), this.title, this.options);
    // First, since other ids also show in the partitioning, where they would be blamed on another program.
    this.checkColumnsOfNew(metadata);
    return {
      metadata: checkMetadata(metadata, this.title, this.options),
      url: typeof url === 'string' ? url : undefined,
    };
  }
}

function metadataIn(answer: Answer): Record<string, unknown> {
  if (!answer.isOk) throw answer.failure();
  if (isObject(answer.json.metadata)) return answer.json.metadata;
  throw new GemingaError('Unavailable', `${answer.failure().message}, but without a table`);
}
