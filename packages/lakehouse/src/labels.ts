import { GemingaError } from '@geminga/protocol';
import type { DataFile } from './formats/api.ts';

/** A file has entries of one partition only, from `from` up to `to`. Files of other days may have some of those. */
export interface Extent {
  readonly partition: number;
  readonly from: number;
  readonly to: number;
}

export interface LocatedFile extends Extent {
  readonly file: DataFile;
}

/** It is in the file's name, so the list of a table's files is all the index that replay needs. */
export function labelOf({ partition, from, to }: Extent): string {
  return `p${partition}-${from}-${to}`;
}

export function locate(file: DataFile): LocatedFile {
  const [partition, from, to] = /^p(\d+)-(\d+)-(\d+)$/.exec(file.label)?.slice(1).map(Number) ?? [];
  if (partition === undefined || from === undefined || to === undefined)
    throw new GemingaError('DataDamaged', `the name of ${file.path} does not say which entries it has`);
  return { partition, from, to, file };
}
