import { checkName, GemingaError, quote, type TopicName } from '@geminga/protocol';
import type { TopicExplanation } from '@geminga/protocol/admin';
import type { Timer } from '@geminga/runtime';
import { explanationOf, nothingToExplain, notServed } from '../explain/explanation.ts';
import { gatherSetting } from '../explain/gather-setting.ts';
import { Merger } from '../explain/merger.ts';
import { awaitingAcceptance } from '../restore/hold.ts';
import type { Handler } from './api.ts';
import { type AdminCall, mapFew } from './call.ts';
import { countExisting, partitionsOf } from './partitions.ts';
import { loadIfStored } from './stored-topics.ts';

/** An owner that has frozen must not keep the others' answers from the caller. */
const PATIENCE_MS = 20_000;

export const explainTopic: Handler<'explainTopic'> = async (call, { topic: text, subscription }) => {
  const topic = call.topic('lookup', text);
  if (subscription !== undefined) checkName('subscription', subscription);
  const partitions = await countExisting(call.metadata, topic);
  if (call.isForwarded && partitions === 0) return askOwner(call, topic, subscription);

  const explanation = await askInTime(call, subscription, async (ask) => {
    if (partitions === 0) return ask(topic);
    const merger = new Merger(topic, partitions);
    await Promise.all(
      byOwner(call, partitionsOf(topic, partitions)).map((pieces) =>
        mapFew(pieces, async ([index, piece]) => merger.add(index, await ask(piece))),
      ),
    );
    return merger.merged;
  });
  if (subscription !== undefined && explanation.subscriptions.length + explanation.unanswered.length === 0)
    throw new GemingaError(
      'SubscriptionNotFound',
      `${topic.full} has no subscription ${quote(subscription)}`,
    );
  return explanation;
};

/** Each owner gets a line of its own, or one that has frozen would come to take all the places. */
function byOwner({ broker }: AdminCall, pieces: readonly TopicName[]): [number, TopicName][][] {
  const lines = new Map<string | undefined, [number, TopicName][]>();
  for (const [index, piece] of pieces.entries()) {
    const owner = broker.locator.find(piece)?.brokerId;
    const line = lines.get(owner) ?? [];
    line.push([index, piece]);
    lines.set(owner, line);
  }
  return [...lines.values()];
}

/** Gives `work` a way to ask that does not fail: that a topic is not served is an explanation too. */
async function askInTime(
  call: AdminCall,
  subscription: string | undefined,
  work: (ask: (piece: TopicName) => Promise<TopicExplanation>) => Promise<TopicExplanation>,
): Promise<TopicExplanation> {
  const { clock, broker } = call;
  const deadlineMs = clock.monotonic() + PATIENCE_MS;
  const late = new GemingaError('Timeout', `there was no answer within ${PATIENCE_MS / 1000} s`);
  return work(async (piece) => {
    const awaitsRestore = broker.view.restoreState === 'found';
    const leftMs = deadlineMs - clock.monotonic();
    let timer: Timer | undefined;
    try {
      if (awaitsRestore || leftMs <= 0) throw awaitsRestore ? awaitingAcceptance() : late;
      const timeout = new Promise<never>((_, reject) => (timer = clock.after(leftMs, () => reject(late))));
      return await Promise.race([askOwner(call, piece, subscription), timeout]);
    } catch (cause) {
      const error = GemingaError.from(cause);
      if (['PermissionDenied', 'TopicNotFound', 'NamespaceNotFound'].includes(error.code)) throw error;
      return { ...nothingToExplain(piece), unanswered: [notServed(error, awaitsRestore)] };
    } finally {
      timer?.cancel();
    }
  });
}

function askOwner(
  call: AdminCall,
  piece: TopicName,
  subscription: string | undefined,
): Promise<TopicExplanation> {
  return call.atOwner(piece, 'explainTopic', { subscription }, async (bundle) => {
    const loaded = await loadIfStored(bundle, piece);
    if (!loaded) return nothingToExplain(piece);
    const mayRead = call.may('read', piece);
    const facts = await loaded.inquire({ subscription, withKeys: mayRead });
    return explanationOf(
      await gatherSetting(call.broker, piece, facts, mayRead),
      facts,
      subscription !== undefined,
    );
  });
}
