import { GemingaError, partitionOf } from '@geminga/protocol';
import { checkDeletionIsFree } from '../restore/hold.ts';
import type { Handler } from './api.ts';
import { ignoring, mapFew } from './call.ts';
import { onSubscriptions } from './cursors.ts';
import { countExisting, piecesOf, storedPieces } from './partitions.ts';
import { positionOf } from './positions.ts';
import { onTopic, persistentTopic } from './stored-topics.ts';

export const terminateTopic: Handler<'terminateTopic'> = async (call, request) => {
  const topic = persistentTopic(call, 'administer', request.topic);
  const answers = await mapFew(piecesOf(topic, await countExisting(call.metadata, topic)), (piece) =>
    call.atOwner(piece, 'terminateTopic', {}, async ({ topics }) => {
      // A partition that has never been used is stored now, so that it remembers.
      const loaded = await topics.get(piece, partitionOf(piece) !== undefined);
      return { ends: [{ topic: piece.full, last: positionOf(await loaded.terminate()) }] };
    }),
  );
  return { ends: answers.flatMap(({ ends }) => ends) };
};

export const compactTopic: Handler<'compactTopic'> = async (call, request) => {
  const topic = persistentTopic(call, 'administer', request.topic);
  const underWay = new GemingaError('AlreadyExists', `${topic.full} is being compacted already`);
  const outcomes = await mapFew(await storedPieces(call.metadata, topic), (piece) =>
    onTopic(call, piece, 'compactTopic', {}, (loaded) => {
      if (loaded.stats().compaction.state === 'running') throw underWay;
      loaded.checkCompactable();
      // The topic's statistics keep the outcome.
      loaded.compact().catch(() => undefined);
      return Promise.resolve({});
    }).catch(ignoring('AlreadyExists')),
  );
  if (outcomes.length > 0 && outcomes.every((outcome) => outcome === undefined)) throw underWay;
};

export const trimTopic: Handler<'trimTopic'> = async (call, request) => {
  const topic = persistentTopic(call, 'administer', request.topic);
  checkDeletionIsFree(call.broker.view);
  await mapFew(await storedPieces(call.metadata, topic), (piece) =>
    onTopic(call, piece, 'trimTopic', {}, async (loaded) => {
      await loaded.trimNow();
      return {};
    }),
  );
};

export const truncateTopic: Handler<'truncateTopic'> = async (call, request) => {
  const topic = persistentTopic(call, 'administer', request.topic);
  checkDeletionIsFree(call.broker.view);
  await mapFew(await storedPieces(call.metadata, topic), (piece) =>
    onTopic(call, piece, 'truncateTopic', {}, async (loaded) => {
      await onSubscriptions(loaded, undefined, (control) => control.skip(Infinity));
      await loaded.truncate();
      return {};
    }),
  );
};
