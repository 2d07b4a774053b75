import { ENTRY } from './entry-fields.ts';
import { METADATA_AT, metadataEnd, metadataReader, STAMP_BYTES_MAX, writeCopyHeader } from './entry.ts';
import { LOCAL_ONLY } from './name-rules.ts';
import { VARINT_BYTES_MAX, writeVarint } from './proto-writer.ts';
import { encodeSchemaVersion } from './schemas.ts';
import { Views } from './views.ts';

/*
 * The metadata of an entry that came from another cluster starts with a stamp of two fields:
 *
 *   replicated_from: the cluster's name | origin: the varints log id, ledger id and entry id
 *
 * Admission refuses both, so only the broker that stores the copy can have written them.
 */

const SCHEMA_VERSION_BYTES = 8;

let lastCluster = '';

/** One life of a topic in one cluster. Within it, ids only rise. */
export interface OriginLog {
  readonly cluster: string;
  /** Random. A topic that is created again has another, and so has that of a cluster which was rebuilt. */
  readonly logId: number;
}

/** Where an entry was first stored. */
export interface Origin extends OriginLog {
  readonly ledgerId: number;
  readonly entryId: number;
}

/** Undefined for an entry that was first published here. It reads no further than the stamp. */
export function originOf(entry: Buffer): Origin | undefined {
  if (entry[METADATA_AT] !== ENTRY.replicatedFrom) return undefined;
  const reader = metadataReader(entry);
  reader.uint();
  const nameEnd = reader.fieldEnd();
  const cluster = clusterAt(entry, reader.position, nameEnd);
  reader.position = nameEnd;
  if (reader.uint() !== ENTRY.origin) return undefined;
  reader.fieldEnd();
  return { cluster, logId: reader.uint(), ledgerId: reader.uint(), entryId: reader.uint() };
}

/** Most entries have the same as the one before, and comparing costs less than decoding. */
function clusterAt(entry: Buffer, start: number, end: number): string {
  let isSame = end - start === lastCluster.length;
  for (let at = start; isSame && at < end; at++) {
    const code = lastCluster.charCodeAt(at - start);
    isSame = entry[at] === code && code < 0x80;
  }
  return isSame ? lastCluster : (lastCluster = entry.toString('utf8', start, end));
}

/** Whether the entry's `replicate_to` lets it go to the cluster. */
export function mayGoTo(entry: Buffer, cluster: string): boolean {
  let isListed: boolean | undefined;
  for (const reader = metadataReader(entry); !reader.done;) {
    const field = reader.uint();
    if (field !== ENTRY.replicateTo) {
      reader.skip(field);
      continue;
    }
    const end = reader.fieldEnd();
    const name = entry.toString('utf8', reader.position, end);
    reader.position = end;
    if (name === LOCAL_ONLY) return false;
    isListed = isListed === true || name === cluster;
  }
  return isListed ?? true;
}

/** Undefined unless the entry names a version in the registry's form. */
export function schemaVersionOf(entry: Buffer): number | undefined {
  let version: number | undefined;
  for (const reader = metadataReader(entry); !reader.done;) {
    const field = reader.uint();
    if (field !== ENTRY.schemaVersion) {
      reader.skip(field);
      continue;
    }
    const end = reader.fieldEnd();
    const isVersion = end - reader.position === SCHEMA_VERSION_BYTES;
    version = isVersion ? entry.readUInt32BE(end - 8) * 2 ** 32 + entry.readUInt32BE(end - 4) : undefined;
    reader.position = end;
  }
  // No registry has one that is this high, and a higher one would not survive being sent as a number.
  return version && Math.min(version, Number.MAX_SAFE_INTEGER);
}

/** Most entries fit, and need no buffer of their own. */
const SCRATCH_BYTES = 1024 * 1024;
let scratch: Views | undefined;
const IDS = new Uint8Array(3 * VARINT_BYTES_MAX);

/** Makes the copies that are stored of one origin's entries. */
export class Stamper {
  /** The stamp, up to the length of its second field. */
  private readonly head: Buffer;

  constructor(private readonly log: OriginLog) {
    const name = Buffer.from(log.cluster);
    const head = Buffer.alloc(STAMP_BYTES_MAX);
    const nameAt = writeVarint(head, writeVarint(head, 0, ENTRY.replicatedFrom), name.length);
    this.head = head.subarray(0, writeVarint(head, nameAt + name.copy(head, nameAt), ENTRY.origin));
  }

  /**
   * The copy is valid until any stamper is used again. `schemaVersion` replaces the entry's own, and null
   * removes that.
   */
  stamp(entry: Buffer, ledgerId: number, entryId: number, schemaVersion?: number | null): Buffer {
    const bytesMax = entry.length + STAMP_BYTES_MAX;
    const views =
      bytesMax <= SCRATCH_BYTES
        ? (scratch ??= new Views(Buffer.allocUnsafeSlow(SCRATCH_BYTES)))
        : new Views(Buffer.allocUnsafe(bytesMax));
    const copy = views.bytes;
    const { head } = this;
    const { logId } = this.log;
    const lengthAt = METADATA_AT + head.length;
    const idBytes = writeVarint(IDS, writeVarint(IDS, writeVarint(IDS, 0, logId), ledgerId), entryId);
    const stampEnd = lengthAt + 1 + idBytes;
    let payloadAt = metadataEnd(entry) + stampEnd - METADATA_AT;
    let end = entry.length + stampEnd - METADATA_AT;
    // The stamp then covers the entry's old header. That spares a view of the rest.
    if (schemaVersion === undefined) copy.set(entry, stampEnd - METADATA_AT);
    else {
      payloadAt = copyMetadata(entry, copy, stampEnd, schemaVersion);
      end = payloadAt + entry.copy(copy, payloadAt, metadataEnd(entry));
    }
    for (let at = 0; at < head.length; at++) copy[METADATA_AT + at] = head[at] ?? 0;
    copy[lengthAt] = idBytes;
    for (let at = 0; at < idBytes; at++) copy[lengthAt + 1 + at] = IDS[at] ?? 0;
    writeCopyHeader(copy, end, payloadAt, entry);
    return views.of(0, end);
  }
}

/** Returns where the copied metadata ends. */
function copyMetadata(entry: Buffer, copy: Buffer, start: number, schemaVersion: number | null): number {
  let at = start;
  let keptFrom = METADATA_AT;
  const reader = metadataReader(entry);
  while (!reader.done) {
    const fieldAt = reader.position;
    const field = reader.uint();
    reader.skip(field);
    if (field !== ENTRY.schemaVersion) continue;
    at += entry.copy(copy, at, keptFrom, fieldAt);
    keptFrom = reader.position;
  }
  at += entry.copy(copy, at, keptFrom, reader.position);
  if (schemaVersion === null) return at;
  at = writeVarint(copy, writeVarint(copy, at, ENTRY.schemaVersion), SCHEMA_VERSION_BYTES);
  return at + encodeSchemaVersion(schemaVersion).copy(copy, at);
}
