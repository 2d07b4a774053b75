import { quote } from '@geminga/protocol';
import { idFieldsOf, markIn } from '../message-ids.ts';
import { Refusal } from '../refusal.ts';
import {
  type Call,
  NAMESPACE,
  namespaceOf,
  numberIn,
  ON_MESSAGES,
  type Route,
  route,
  SUBSCRIPTION,
  subscriptionOf,
  TOPIC,
  topicOf,
} from '../route.ts';
import { storedPropertiesOf } from '../stored-properties.ts';

const EXCLUSION = ['excluded', 'isExcluded'];
const WITH_ID = { ...ON_MESSAGES, takesBody: true } as const;

export const subscriptionRoutes: Route[] = [
  route('GET', `${TOPIC}/subscriptions`, async (call) => {
    return (await call.admin.listSubscriptions(call.principal, { topic: topicOf(call) })).subscriptions;
  }),
  route('PUT', SUBSCRIPTION, create, {
    query: ['replicated'],
    takesBody: true,
    statuses: { NotAllowed: 400 },
  }),
  route(
    'DELETE',
    SUBSCRIPTION,
    (call) =>
      call.admin.deleteSubscription(call.principal, {
        ...subscriptionOf(call),
        force: call.query.flag('force'),
      }),
    { query: ['force'] },
  ),
  route('GET', `${SUBSCRIPTION}/properties`, getProperties),
  route('PUT', `${SUBSCRIPTION}/properties`, setProperties, { takesBody: true }),
  route('GET', `${SUBSCRIPTION}/replicatedSubscriptionStatus`, getReplicated),
  route('POST', `${SUBSCRIPTION}/replicatedSubscriptionStatus`, setReplicated, {
    ...ON_MESSAGES,
    takesBody: true,
  }),

  route('POST', `${SUBSCRIPTION}/skip/:count`, skip, ON_MESSAGES),
  route(
    'POST',
    `${SUBSCRIPTION}/skip_all`,
    (call) => call.admin.clearBacklog(call.principal, subscriptionOf(call)),
    ON_MESSAGES,
  ),
  route('POST', `${SUBSCRIPTION}/expireMessages`, expireThrough, WITH_ID),
  route(
    'POST',
    `${SUBSCRIPTION}/expireMessages/:seconds`,
    (call) => expire(call, call.name('subscription')),
    ON_MESSAGES,
  ),
  route(
    'POST',
    `${TOPIC}/all_subscription/expireMessages/:seconds`,
    (call) => expire(call, undefined),
    ON_MESSAGES,
  ),
  route('POST', `${SUBSCRIPTION}/resetcursor`, resetToId, WITH_ID),
  route('POST', `${SUBSCRIPTION}/resetcursor/:timestamp`, resetToTime, ON_MESSAGES),

  ...[NAMESPACE, `${NAMESPACE}/:bundle`].flatMap((path) => [
    route('POST', `${path}/clearBacklog`, (call) =>
      call.admin.clearNamespaceBacklog(call.principal, scopeOf(call)),
    ),
    route('POST', `${path}/clearBacklog/:subscriptionOfEach`, (call) =>
      call.admin.clearNamespaceBacklog(call.principal, {
        ...scopeOf(call),
        subscription: call.name('subscriptionOfEach'),
      }),
    ),
    route('POST', `${path}/unsubscribe/:subscriptionOfEach`, (call) =>
      call.admin.unsubscribeNamespace(call.principal, {
        ...scopeOf(call),
        subscription: call.name('subscriptionOfEach'),
      }),
    ),
  ]),
];

async function create(call: Call): Promise<void> {
  const { admin, principal, body } = call;
  const fields = idFieldsOf(body ?? 'latest', ['properties']);
  const { position, batchIndex } = markIn(fields);
  const properties = storedPropertiesOf('properties', fields.properties);
  const replicated = call.query.flag('replicated');
  await admin.createSubscription(principal, { ...subscriptionOf(call), position, properties, replicated });
  if (batchIndex) await admin.resetCursor(principal, { ...subscriptionOf(call), position, batchIndex });
}

async function getProperties(call: Call): Promise<object> {
  const { topic, subscription } = subscriptionOf(call);
  const { stats } = await call.admin.getTopicStats(call.principal, { topic });
  const found = stats.subscriptions.find(({ name }) => name === subscription);
  if (!found) throw new Refusal(404, `${topic} has no subscription ${quote(subscription)}`);
  return found.properties;
}

function setProperties(call: Call): Promise<unknown> {
  const properties = storedPropertiesOf('the body', call.body);
  return call.admin.setSubscriptionProperties(call.principal, { ...subscriptionOf(call), properties });
}

async function getReplicated(call: Call): Promise<object> {
  return (await call.admin.getSubscriptionReplicated(call.principal, subscriptionOf(call))).replicated;
}

function setReplicated(call: Call): Promise<unknown> {
  const { body: replicated } = call;
  if (typeof replicated !== 'boolean') throw new Refusal(400, 'the body must be true or false');
  return call.admin.setSubscriptionReplicated(call.principal, { ...subscriptionOf(call), replicated });
}

function skip(call: Call): Promise<unknown> {
  return call.admin.skipMessages(call.principal, {
    ...subscriptionOf(call),
    entries: numberIn(call, 'count'),
  });
}

function expire(call: Call, subscription: string | undefined): Promise<unknown> {
  const ageSeconds = numberIn(call, 'seconds');
  return call.admin.expireMessages(call.principal, { topic: topicOf(call), subscription, ageSeconds });
}

function expireThrough(call: Call): Promise<unknown> {
  const { isBefore, ...mark } = markIn(idFieldsOf(call.body, EXCLUSION));
  const excluded = isBefore ?? mark.excluded;
  return call.admin.expireMessages(call.principal, { ...subscriptionOf(call), ...mark, excluded });
}

function resetToId(call: Call): Promise<unknown> {
  const { position, batchIndex, excluded } = markIn(idFieldsOf(call.body, EXCLUSION));
  return call.admin.resetCursor(call.principal, { ...subscriptionOf(call), position, batchIndex, excluded });
}

function resetToTime(call: Call): Promise<unknown> {
  const timeMs = Math.max(numberIn(call, 'timestamp'), 0);
  return call.admin.resetCursor(call.principal, { ...subscriptionOf(call), timeMs });
}

function scopeOf(call: Call): { namespace: string; bundle: string | undefined } {
  return { namespace: namespaceOf(call), bundle: call.name('bundle') || undefined };
}
