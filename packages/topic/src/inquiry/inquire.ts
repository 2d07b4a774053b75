import { GemingaError } from '@geminga/protocol';
import type { Parts } from '../parts.ts';
import type { Inquiry, PublishingFacts, TopicFacts } from './facts.ts';
import { ifQuick } from './look-ups.ts';
import { storageFacts } from './storage-facts.ts';
import { subscriptionFacts } from './subscription-facts.ts';

/** It changes nothing, and answers even if storage does not. */
export async function inquire(parts: Parts, { subscription: only, withKeys }: Inquiry): Promise<TopicFacts> {
  const { scope } = parts;
  scope.checkOpen();
  const asked = [...parts.subscriptions.all()].filter(({ name }) => only === undefined || name === only);
  const [subscriptions, storage, publishing] = await Promise.all([
    Promise.all(asked.map((subscription) => subscriptionFacts(subscription, scope, withKeys))),
    storageFacts(parts, only),
    publishingFacts(parts),
  ]);
  return { subscriptions, storage, publishing };
}

async function publishingFacts(parts: Parts): Promise<PublishingFacts> {
  const { scope, producers, upkeep } = parts;
  const exclusive = [...producers.all.values()].find(({ identity }) => identity.accessMode !== 'shared');
  return {
    isTerminated: scope.store.record.terminated === true,
    storageRefusal: scope.quota?.terms.storage?.refusal,
    backlogRefusal: upkeep.limits.refusal,
    bookiesRefusal: bookiesRefusalOf(parts),
    throttledBy: producers.throttledBy,
    producerCount: producers.all.size,
    exclusiveProducer: exclusive && { name: exclusive.name, address: exclusive.identity.client?.address },
    waitingProducers: producers.line.length,
    breaches: upkeep.limits.mayRefuse ? await ifQuick(scope, upkeep.limits.breaches()) : [],
  };
}

function bookiesRefusalOf({ scope, durableIntake }: Parts): GemingaError | undefined {
  try {
    if (scope.name.isPersistent) durableIntake.checkWritable();
    return undefined;
  } catch (error) {
    return GemingaError.from(error);
  }
}
