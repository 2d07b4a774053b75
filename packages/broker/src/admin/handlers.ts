import type { AdminMethod } from '@geminga/protocol/admin';
import { getActivity } from './activity.ts';
import type { Handler } from './api.ts';
import * as bookies from './bookies.ts';
import * as brokers from './brokers.ts';
import { browseMessages } from './browsing.ts';
import * as bundles from './bundles.ts';
import { getCaller } from './caller.ts';
import * as clusters from './clusters.ts';
import * as cursors from './cursors.ts';
import { explainTopic } from './explain.ts';
import * as growth from './growth.ts';
import { getTopicActivity } from './inactive-topics.ts';
import * as inspection from './inspection.ts';
import * as namespaceSubscriptions from './namespace-subscriptions.ts';
import * as namespaces from './namespaces.ts';
import * as offload from './offload.ts';
import * as permissions from './permissions.ts';
import * as policies from './policies.ts';
import { publishMessage } from './publishing.ts';
import * as quotas from './quotas.ts';
import * as reservations from './reservations.ts';
import * as restore from './restore.ts';
import * as schemas from './schemas.ts';
import { search } from './search.ts';
import * as subscriptions from './subscriptions.ts';
import * as tenants from './tenants.ts';
import * as topicDeletion from './topic-deletion.ts';
import * as topicInternals from './topic-internals.ts';
import * as topicStats from './topic-stats.ts';
import * as topicStorage from './topic-storage.ts';
import * as topics from './topics.ts';

export const HANDLERS: { readonly [Method in AdminMethod]: Handler<Method> } = {
  getCaller,
  search,
  ...clusters,
  ...tenants,
  ...namespaces,
  ...bundles,
  ...topics,
  ...growth,
  ...topicDeletion,
  ...topicStats,
  ...topicInternals,
  ...topicStorage,
  ...offload,
  getTopicActivity,
  explainTopic,
  ...inspection,
  browseMessages,
  publishMessage,
  ...subscriptions,
  ...cursors,
  ...namespaceSubscriptions,
  ...schemas,
  ...permissions,
  ...reservations,
  ...brokers,
  getActivity,
  ...bookies,
  ...restore,
  ...policies,
  ...quotas,
};
