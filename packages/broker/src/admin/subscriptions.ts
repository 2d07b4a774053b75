import { checkName, GemingaError, quote, type TopicName } from '@geminga/protocol';
import type { StartPosition } from '@geminga/topic';
import { countPartitions } from '../cluster/catalog.ts';
import type { Handler } from './api.ts';
import { type AdminCall, ignoring, mapFew } from './call.ts';
import { piecesOf, storedPieces } from './partitions.ts';
import { statsOf } from './topic-stats.ts';

export const listSubscriptions: Handler<'listSubscriptions'> = async (call, request) => ({
  subscriptions: await subscriptionsOf(call, call.topic('inspect', request.topic)),
});

export const createSubscription: Handler<'createSubscription'> = async (call, request) => {
  const topic = call.topic('administer', request.topic);
  const { subscription, position = 'latest' } = request;
  checkName('subscription', subscription);
  let partitions = await countPartitions(call.metadata, topic);
  if (typeof parsePosition(position) === 'object' && partitions > 0) {
    throw new GemingaError(
      'InvalidArgument',
      `an entry id belongs to one partition, and ${topic.full} has several`,
    );
  }
  const created = await subscribe(call, piecesOf(topic, partitions), subscription, position);
  // A growth that ended meanwhile may not have seen this subscription.
  for (let now; partitions > 0 && (now = await countPartitions(call.metadata, topic)) > partitions;) {
    await subscribe(call, piecesOf(topic, now).slice(partitions), subscription, 'earliest');
    partitions = now;
  }
  if (created === 0) throw existsAlready(topic, subscription);
};

export const deleteSubscription: Handler<'deleteSubscription'> = async (call, request) => {
  const topic = call.topic('administer', request.topic);
  const { subscription, force = false } = request;
  checkName('subscription', subscription);
  // Looking first keeps a refusal from leaving it on some partitions only.
  const holders = await mapFew(await storedPieces(call.metadata, topic), async (piece) => {
    const found = (await statsOf(call, piece)).subscriptions.find(({ name }) => name === subscription);
    if (found && found.consumers.length > 0 && !force) {
      throw new GemingaError('NotAllowed', `subscription ${quote(subscription)} has connected consumers`);
    }
    return found ? [piece] : [];
  });
  if (holders.flat().length === 0) {
    throw new GemingaError('NotFound', `${topic.full} has no subscription ${quote(subscription)}`);
  }
  await mapFew(holders.flat(), (piece) =>
    call
      .atOwner(piece, 'deleteSubscription', { subscription, force }, async ({ topics }) => {
        await (await topics.get(piece, false)).deleteSubscription(subscription, force);
        return {};
      })
      .catch(ignoring('NotFound')),
  );
};

/** The names of the durable subscriptions that any partition has. */
export async function subscriptionsOf(call: AdminCall, topic: TopicName): Promise<string[]> {
  const stats = await mapFew(await storedPieces(call.metadata, topic), (piece) => statsOf(call, piece));
  const durable = stats.flatMap(({ subscriptions }) => subscriptions).filter((each) => each.durable);
  return [...new Set(durable.map(({ name }) => name))].sort();
}

/** Makes sure that each piece has the subscription, and returns how many lacked it. */
export async function subscribe(
  call: AdminCall,
  pieces: readonly TopicName[],
  subscription: string,
  position: string,
): Promise<number> {
  const outcomes = await mapFew(pieces, (piece) =>
    call
      .atOwner(piece, 'createSubscription', { subscription, position }, async ({ topics }) => {
        const topic = await topics.get(piece, true);
        const existed = topic.stats().subscriptions.some(({ name }) => name === subscription);
        // Even then, so that one whose creation is still being written is durable when this returns.
        await topic.ensureSubscription(subscription, parsePosition(position));
        if (existed) throw existsAlready(piece, subscription);
        return {};
      })
      .catch(ignoring('AlreadyExists')),
  );
  return outcomes.filter((outcome) => outcome !== undefined).length;
}

function parsePosition(text: string): StartPosition {
  if (text === 'earliest' || text === 'latest') return text;
  const [, ledgerId, entryId] = /^(\d{1,15}):(\d{1,15})$/.exec(text) ?? [];
  if (ledgerId !== undefined) return { ledgerId: Number(ledgerId), entryId: Number(entryId) };
  throw new GemingaError(
    'InvalidArgument',
    `the position ${quote(text)} is not earliest, latest or LEDGER:ENTRY`,
  );
}

function existsAlready(topic: TopicName, subscription: string): GemingaError {
  return new GemingaError('AlreadyExists', `${topic.full} has a subscription ${quote(subscription)} already`);
}
