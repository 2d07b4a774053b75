import { GemingaError } from '@geminga/protocol';
import { allFields, type TableSchema } from '../../schema.ts';
import type { Change, TableOptions } from '../api.ts';
import { isNotFound } from '../objects.ts';
import { expiredSnapshots } from './history.ts';
import type { Head, Keeper, Update } from './keeper.ts';
import type { ManifestReader } from './manifest-reader.ts';
import { currentSchema, currentSnapshot, type TableMetadata } from './metadata.ts';
import { type Attempt, manifestListPath } from './paths.ts';
import { describesSchema, type SchemaJson, schemaToJson } from './schema-json.ts';
import { type SnapshotTarget, SnapshotWriter } from './snapshot-writer.ts';
import { summaryOf } from './summary.ts';
import { type Version, versionFrom } from './version.ts';

/** A swap is tried again only when it lost to something that left the data alone, such as a new property. */
const SWAPS_MAX = 5;

/** One attempt at the version after `base`. */
export class Commit {
  constructor(
    private readonly options: TableOptions,
    private readonly keeper: Keeper,
    private readonly reader: ManifestReader,
    private readonly base: Version | undefined,
    private readonly attempt: Attempt,
  ) {}

  async run(change: Change): Promise<Version> {
    const found = await this.keeper.read();
    let head = this.stillAtBase(found ?? (this.base ? undefined : await this.keeper.start()));
    const target: SnapshotTarget = {
      ...this.attempt,
      parentId: this.base?.id,
      sequenceNumber: nextSequenceNumber(head.metadata),
      schema: schemaFor(change.schema, head.metadata),
    };
    const manifests = await new SnapshotWriter(this.options, this.reader, target)
      .write(this.base?.manifests ?? [], change)
      .catch(async (error: unknown) => {
        if (!isNotFound(error)) throw error;
        // The base's manifests are swept once it has been replaced.
        this.stillAtBase(await this.keeper.read());
        throw new GemingaError('DataDamaged', (error as Error).message, { cause: error });
      });
    for (let swaps = 0; swaps < SWAPS_MAX; swaps++) {
      const next = await this.keeper.swap(head, this.updateOf(head.metadata, target, change));
      if (next) return versionFrom(next.metadata, manifests);
      const newest = await this.keeper.read();
      // Something on the way to a catalog may have sent the request twice.
      if (newest?.metadata['current-snapshot-id'] === target.snapshotId)
        return versionFrom(newest.metadata, manifests);
      head = this.stillAtBase(newest);
      if (nextSequenceNumber(head.metadata) !== target.sequenceNumber) break;
    }
    throw new GemingaError(
      'Unavailable',
      `${this.options.store.url} keeps changing under version ${target.version}`,
    );
  }

  private stillAtBase(head: Head | undefined): Head {
    if (head && currentSnapshot(head.metadata)?.['snapshot-id'] === this.base?.id) return head;
    const what = head ? `taken version ${this.attempt.version} of` : 'dropped';
    throw new GemingaError('Fenced', `Another writer has ${what} ${this.options.store.url}`);
  }

  private updateOf(metadata: TableMetadata, target: SnapshotTarget, change: Change): Update {
    const { clock, store } = this.options;
    const nowMs = Math.floor(clock.now());
    const schemaId = target.schema['schema-id'];
    return {
      version: target.version,
      snapshot: {
        'snapshot-id': target.snapshotId,
        ...(target.parentId === undefined ? {} : { 'parent-snapshot-id': target.parentId }),
        'sequence-number': target.sequenceNumber,
        // Engines refuse a table whose times go backwards.
        'timestamp-ms': Math.max(nowMs, metadata['last-updated-ms']),
        'manifest-list': `${store.url}/${manifestListPath(target)}`,
        'schema-id': schemaId,
        summary: summaryOf(change, currentSnapshot(metadata)),
      },
      schema: schemaId === metadata['current-schema-id'] ? undefined : target.schema,
      lastColumnId: [...allFields(change.schema.fields)].reduce(
        (last, { id }) => Math.max(last, id),
        metadata['last-column-id'],
      ),
      expiredIds: expiredSnapshots(metadata, nowMs - change.keepVersionsMs),
    };
  }
}

function nextSequenceNumber(metadata: TableMetadata): number {
  return (metadata['last-sequence-number'] ?? 0) + 1;
}

/** A new one gets the id that a catalog would give it. */
function schemaFor(schema: TableSchema, metadata: TableMetadata): SchemaJson {
  const current = currentSchema(metadata);
  if (describesSchema(current, schema)) return current;
  return schemaToJson(schema, Math.max(...metadata.schemas.map((each) => each['schema-id'])) + 1);
}
