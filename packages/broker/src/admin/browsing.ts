import { GemingaError, quote, type SchemaInfo, schemaVersionOf, type TopicName } from '@geminga/protocol';
import type { AdminRequest, BrowsedPage } from '@geminga/protocol/admin';
import type { LogBrowser, StartPosition } from '@geminga/topic';
import type { PageEntry, PageJob, PayloadJobs, Place } from '../payloads/api.ts';
import { payloadDeskOf } from '../payloads/desk.ts';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';
import { checkWhole, parsePosition } from './positions.ts';
import { checkIsPiece, loadIfStored, persistentTopic } from './stored-topics.ts';

const PAGE_SIZE_BY_DEFAULT = 20;
const PAGE_SIZE_MAX = 200;
/** Each can have a megabyte. A page ends before the message that would need one more. */
const SCHEMAS_PER_PAGE_MAX = 8;
const TOKEN = /^(older|newer)\.(\d{1,15})\.(\d{1,9})$/;
const NO_MESSAGES: BrowsedPage = { messages: [], olderPageToken: '', newerPageToken: '' };

type Start = { readonly isBackwards: boolean } & (
  { readonly from: Place } | { readonly position: StartPosition }
);

export const browseMessages: Handler<'browseMessages'> = async (call, request) => {
  const topic = persistentTopic(call, 'read', request.topic);
  const start = startOf(request);
  const { pageSize = 0 } = request;
  const size = Math.min(pageSize || PAGE_SIZE_BY_DEFAULT, PAGE_SIZE_MAX);
  await checkIsPiece(call, topic);
  return call.atOwner(topic, 'browseMessages', request, async (bundle) => {
    const { jobs, opening } = await payloadDeskOf(call.broker);
    return opening.run(topic.tenant, async () => {
      // The right may have been revoked during the wait.
      call.topic('read', topic.full);
      const log = (await loadIfStored(bundle, topic))?.browse();
      if (!log) return NO_MESSAGES;
      const { isBackwards } = start;
      const from = 'from' in start ? start.from : { offset: await log.offsetOf(start.position), index: 0 };
      const read = await readEntries(log, from, isBackwards, size);
      const { messages, to } = await show(jobs, {
        from,
        isBackwards,
        size,
        ...(await withSchemas(call, topic, read)),
      });
      const [older, newer] = isBackwards ? [to, from] : [from, to];
      return {
        messages,
        olderPageToken: log.holdsAnyBelow(endOfOlder(older)) ? `older.${older.offset}.${older.index}` : '',
        newerPageToken: log.holdsAnyFrom(newer.offset) ? `newer.${newer.offset}.${newer.index}` : '',
      };
    });
  });
};

function startOf({ position, timeMs, pageToken = '' }: AdminRequest<'browseMessages'>): Start {
  if ([position !== undefined, timeMs !== undefined, pageToken !== ''].filter(Boolean).length > 1) {
    throw new GemingaError('InvalidArgument', 'give a position, a time or a page token: only one of them');
  }
  if (timeMs !== undefined) {
    checkWhole('the time', timeMs, 0);
    return { isBackwards: false, position: { timeMs } };
  }
  if (pageToken === '') {
    const parsed = parsePosition(position ?? 'latest');
    return { isBackwards: parsed === 'latest', position: parsed };
  }
  const [, direction, offset, index] = TOKEN.exec(pageToken) ?? [];
  if (!direction) throw new GemingaError('InvalidArgument', `${quote(pageToken)} is not a page token`);
  return { isBackwards: direction === 'older', from: { offset: Number(offset), index: Number(index) } };
}

/** The offset after the last entry that has a message before this place. */
function endOfOlder({ offset, index }: Place): number {
  return index > 0 ? offset + 1 : offset;
}

/** A batch in which the page starts has messages on both sides of that, so it does not count. */
async function readEntries(
  log: LogBrowser,
  from: Place,
  isBackwards: boolean,
  size: number,
): Promise<PageEntry[]> {
  const own =
    from.index > 0 ? (await log.readFrom(from.offset, 1)).filter(({ offset }) => offset === from.offset) : [];
  const isEnough = own.some(
    ({ messageCount }) => (isBackwards ? from.index : messageCount - from.index) >= size,
  );
  if (isEnough) return own;
  return [
    ...own,
    ...(await (isBackwards ? log.readBelow(from.offset, size) : log.readFrom(endOfOlder(from), size))),
  ];
}

async function withSchemas(
  { broker }: AdminCall,
  topic: TopicName,
  read: readonly PageEntry[],
): Promise<Pick<PageJob, 'entries' | 'schemas'>> {
  const entries: PageEntry[] = [];
  const schemas = new Map<number, SchemaInfo | string>();
  for (const each of read) {
    const version = schemaVersionOf(each.entry as Buffer);
    if (version !== undefined && !schemas.has(version)) {
      if (schemas.size === SCHEMAS_PER_PAGE_MAX) break;
      schemas.set(
        version,
        (await broker.schemas.get(topic, version)) ?? `the topic has no schema version ${version}`,
      );
    }
    entries.push(each);
  }
  return { entries, schemas };
}

/** If the schemas are too costly to use, the messages are shown without them. */
function show(jobs: PayloadJobs, job: PageJob): ReturnType<PayloadJobs['show']> {
  return jobs.show(job).catch((error: unknown) => {
    const { code, message } = GemingaError.from(error);
    if (code !== 'Timeout' || job.schemas.size === 0) throw error;
    const schemas = new Map([...job.schemas.keys()].map((version) => [version, `on this page, ${message}`]));
    return jobs.show({ ...job, schemas });
  });
}
