import { createHash } from 'node:crypto';
import type { TablePlace } from '../api.ts';

/** The upsert table lies beside the topic's table, and needs no record of its own. */
export function upsertPlaceOf(table: TablePlace): TablePlace {
  const hex = createHash('sha256').update(`${table.id}/latest`).digest('hex');
  const id = hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
  return { ...table, id, location: `${table.location}-latest`, isUpsert: true };
}
