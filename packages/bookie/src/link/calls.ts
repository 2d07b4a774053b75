import { runChecksumOf } from '@geminga/protocol';
import type { AppendKind, AppendRequest, ReadRequest } from '../api.ts';
import { MIB } from '../settings.ts';
import { decodeFrame, HEADER, type Fields, type TakeRun } from './fields.ts';
import { malformed, type Frame, type FrameWriter } from './frames.ts';

/** So that every answer fits a frame. */
const READ_BYTES_MAX = 4 * MIB;

export type Call =
  | { readonly verb: 'append'; readonly request: AppendRequest }
  | { readonly verb: 'read'; readonly request: ReadRequest }
  | { readonly verb: 'fence'; readonly ledgerId: number }
  | { readonly verb: 'holdings' | 'delete'; readonly ledgerIds: readonly number[] }
  | { readonly verb: 'census' };

/** On the wire, a verb or a kind is its place in these. */
const VERBS = [undefined, 'append', 'read', 'fence', 'holdings', 'delete', 'census'] as const;
const KINDS: readonly AppendKind[] = ['data', 'state', 'recovery'];

const FIELD = {
  id: 1,
  verb: 2,
  ledgerId: 3,
  firstEntryId: 4,
  count: 5,
  runBytes: 6,
  confirmedCount: 7,
  kind: 8,
  lastEntryId: 9,
  bytesMax: 10,
  fence: 11,
  ledgerIds: 12,
  runChecksum: 13,
} as const;

/** Roughly the memory that a call holds until it is answered, on either side. */
export function costOf(call: Call): number {
  if (call.verb === 'append') return 256 + call.request.run.bytes.length;
  return 256 + ('ledgerIds' in call ? 64 * call.ledgerIds.length : 0);
}

/** The call's numbers must have been checked. */
export function writeCall(frames: FrameWriter, id: number, call: Call): void {
  const writer = frames.next(call.verb === 'append' ? call.request.run.bytes : undefined);
  const start = writer.begin(HEADER.call);
  writer.uint(FIELD.id, id);
  writer.uint(FIELD.verb, VERBS.indexOf(call.verb));
  if (call.verb === 'append') {
    const { ledgerId, run, lastAddConfirmed, kind, checksum = runChecksumOf(run) } = call.request;
    writer.uint(FIELD.ledgerId, ledgerId);
    writer.uint(FIELD.firstEntryId, run.firstEntryId);
    writer.uint(FIELD.count, run.count);
    writer.uint(FIELD.runBytes, run.bytes.length);
    writer.uint(FIELD.runChecksum, checksum);
    writer.uint(FIELD.confirmedCount, lastAddConfirmed + 1);
    writer.uint(FIELD.kind, KINDS.indexOf(kind));
  } else if (call.verb === 'read') {
    const { ledgerId, firstEntryId, lastEntryId, bytesMax, fence } = call.request;
    writer.uint(FIELD.ledgerId, ledgerId);
    writer.uint(FIELD.firstEntryId, firstEntryId);
    writer.uint(FIELD.lastEntryId, Math.floor(Math.min(lastEntryId, Number.MAX_SAFE_INTEGER)));
    writer.uint(FIELD.bytesMax, Math.floor(Math.min(bytesMax, READ_BYTES_MAX)));
    writer.uint(FIELD.fence, Number(fence));
  } else if (call.verb === 'fence') writer.uint(FIELD.ledgerId, call.ledgerId);
  else if (call.verb !== 'census') writer.packed(FIELD.ledgerIds, call.ledgerIds);
  writer.end(start);
}

export function readCalls(frame: Frame): { id: number; call: Call }[] {
  return decodeFrame(frame, HEADER.call, (fields, takeRun) => ({
    id: fields.uint(FIELD.id),
    call: readCall(fields, takeRun),
  }));
}

function readCall(fields: Fields, takeRun: TakeRun): Call {
  const verb = VERBS[fields.uint(FIELD.verb)];
  const ledgerId = fields.uint(FIELD.ledgerId);
  const firstEntryId = fields.uint(FIELD.firstEntryId);
  switch (verb) {
    case 'append': {
      const kind = KINDS[fields.uint(FIELD.kind)];
      if (!kind) throw malformed(`the kind of append ${fields.uint(FIELD.kind)} is unknown`);
      const checksum = fields.uint(FIELD.runChecksum);
      const bytes = takeRun(fields.uint(FIELD.runBytes), checksum);
      const run = { firstEntryId, count: fields.uint(FIELD.count), bytes };
      const lastAddConfirmed = fields.uint(FIELD.confirmedCount) - 1;
      return { verb, request: { ledgerId, run, lastAddConfirmed, kind, checksum } };
    }
    case 'read': {
      const lastEntryId = fields.uint(FIELD.lastEntryId);
      const bytesMax = Math.min(fields.uint(FIELD.bytesMax), READ_BYTES_MAX);
      const fence = fields.uint(FIELD.fence) !== 0;
      return { verb, request: { ledgerId, firstEntryId, lastEntryId, bytesMax, fence } };
    }
    case 'fence':
      return { verb, ledgerId };
    case 'holdings':
    case 'delete':
      return { verb, ledgerIds: fields.lists(FIELD.ledgerIds).flat() };
    case 'census':
      return { verb };
    case undefined:
      throw malformed(`the verb ${fields.uint(FIELD.verb)} is unknown`);
  }
}
