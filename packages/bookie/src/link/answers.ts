import { GemingaError, runChecksumOf, type EntryRun } from '@geminga/protocol';
import type { EntryRange } from '../api.ts';
import type { Call } from './calls.ts';
import { decodeFrame, HEADER, writeError, type Fields, type TakeRun } from './fields.ts';
import { malformed, type Frame, type FrameWriter } from './frames.ts';

/** What a method of `BookieApi` gave or threw. */
export type Answer = GemingaError | undefined | 'absent' | EntryRun | number | EntryRange[][];

/** On the wire, an outcome is its place in this. None is the default, so that nothing passes for `absent`. */
const OUTCOMES = [undefined, 'failed', 'done', 'absent', 'run', 'fenced', 'holdings'] as const;
type Outcome = NonNullable<(typeof OUTCOMES)[number]>;

const FIELD = {
  id: 1,
  outcome: 2,
  firstEntryId: 4,
  count: 5,
  runBytes: 6,
  confirmedCount: 7,
  holdings: 8,
  runChecksum: 13,
} as const;

export function writeAnswer(frames: FrameWriter, id: number, answer: Answer): void {
  const writer = frames.next(isRun(answer) ? answer.bytes : undefined);
  const start = writer.begin(HEADER.answer);
  writer.uint(FIELD.id, id);
  writer.uint(FIELD.outcome, OUTCOMES.indexOf(outcomeOf(answer)));
  if (answer instanceof GemingaError) writeError(writer, answer);
  else if (typeof answer === 'number') writer.uint(FIELD.confirmedCount, answer + 1);
  else if (Array.isArray(answer)) for (const ranges of answer) writer.packed(FIELD.holdings, ranges.flat());
  else if (isRun(answer)) {
    writer.uint(FIELD.firstEntryId, answer.firstEntryId);
    writer.uint(FIELD.count, answer.count);
    writer.uint(FIELD.runBytes, answer.bytes.length);
    writer.uint(FIELD.runChecksum, runChecksumOf(answer));
  }
  writer.end(start);
}

export function readAnswers(frame: Frame): { id: number; answer: Answer }[] {
  return decodeFrame(frame, HEADER.answer, (fields, takeRun) => ({
    id: fields.uint(FIELD.id),
    answer: readAnswer(fields, takeRun),
  }));
}

/** Whether `call` can be answered like that. */
export function fits(answer: Answer, call: Call): boolean {
  if (answer instanceof GemingaError) return true;
  switch (call.verb) {
    case 'append':
    case 'delete':
      return answer === undefined;
    case 'read':
      if (!isRun(answer)) return answer === 'absent';
      return answer.firstEntryId === call.request.firstEntryId && answer.count > 0;
    case 'fence':
      return typeof answer === 'number';
    case 'holdings':
      return Array.isArray(answer) && answer.length === call.ledgerIds.length;
    case 'census':
      return Array.isArray(answer) && answer.length === 2;
  }
}

function readAnswer(fields: Fields, takeRun: TakeRun): Answer {
  switch (OUTCOMES[fields.uint(FIELD.outcome)]) {
    case 'failed':
      return fields.error() ?? new GemingaError('Internal', 'the bookie gave no reason');
    case 'done':
      return undefined;
    case 'absent':
      return 'absent';
    case 'run': {
      const bytes = unpinned(takeRun(fields.uint(FIELD.runBytes), fields.uint(FIELD.runChecksum)));
      return { firstEntryId: fields.uint(FIELD.firstEntryId), count: fields.uint(FIELD.count), bytes };
    }
    case 'fenced':
      return fields.uint(FIELD.confirmedCount) - 1;
    case 'holdings':
      return fields.lists(FIELD.holdings).map(inPairs);
    case undefined:
      throw malformed(`the outcome ${fields.uint(FIELD.outcome)} is unknown`);
  }
}

function outcomeOf(answer: Answer): Outcome {
  if (answer === undefined) return 'done';
  if (answer === 'absent') return 'absent';
  if (typeof answer === 'number') return 'fenced';
  if (answer instanceof GemingaError) return 'failed';
  return Array.isArray(answer) ? 'holdings' : 'run';
}

function isRun(answer: Answer): answer is EntryRun {
  return outcomeOf(answer) === 'run';
}

/** Runs go into caches, where a small view would keep its whole frame alive. */
function unpinned(view: Buffer): Buffer {
  return 2 * view.length < view.buffer.byteLength ? Buffer.from(view) : view;
}

function inPairs(ids: readonly number[]): EntryRange[] {
  if (ids.length % 2 !== 0) throw malformed('a range of entries has no end');
  return Array.from({ length: ids.length / 2 }, (_, at) => [ids[2 * at] ?? 0, ids[2 * at + 1] ?? 0]);
}
