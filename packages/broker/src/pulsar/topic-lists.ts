import {
  GemingaError,
  MESSAGE_BYTES_MAX,
  parseNamespaceName,
  refusalOf,
  type TopicName,
  type Uint64,
} from '@geminga/protocol';
import { type Commands, topicsHashOf } from '@geminga/protocol/pulsar';
import { CoalescedTask } from '@geminga/runtime';
import { namespaceIdOf } from '../cluster/records.ts';
import { parseTopicPattern, type TopicFilter } from '../topic-pattern.ts';
import type { NamespaceWatches } from '../namespace-watches.ts';
import type { Peer } from './peer.ts';

const WATCHERS_MAX = 1000;
/** So many of the longest names still fit in a frame. */
const NAMES_PER_UPDATE = 2500;
const SCHEME = /^\^?(non-)?persistent:\/\//;

interface Watcher {
  /** Set once it is open. */
  stop?: () => void;
}

/** What pattern subscriptions ask on one connection: a namespace's topics, and from Java also their changes. */
export class TopicLists {
  private readonly watchers = new Map<Uint64, Watcher>();

  constructor(
    private readonly peer: Peer,
    private readonly watches: NamespaceWatches,
  ) {}

  list({
    requestId,
    namespace,
    mode = 'persistent',
    pattern,
    hash: knownHash,
  }: Commands['topicsOfNamespace']): void {
    const { link, service, principal } = this.peer;
    this.peer.serve(requestId, async () => {
      const listed = (await service.listTopics(principal, namespace)).filter(
        ({ isPersistent }) => mode === 'all' || isPersistent === (mode === 'persistent'),
      );
      const filter = pattern === undefined ? undefined : filterIfUnderstood(pattern);
      const topics = (filter ? await filter(listed) : listed).map(({ full }) => full);
      const hash = topicsHashOf(topics);
      const changed = hash !== knownHash;
      if (changed) checkFitsInFrame(namespace, topics);
      const filtered = filter !== undefined;
      link.send('topicsOfNamespaceResponse', {
        requestId,
        topics: changed ? topics : [],
        filtered,
        hash,
        changed,
      });
    });
  }

  /** Only persistent topics are watched. A client that is refused falls back on polling. */
  watch({ requestId, watcherId, namespace, pattern }: Commands['watchTopicList']): void {
    const { link, service, principal } = this.peer;
    this.stop(watcherId);
    const watcher: Watcher = {};
    this.peer.serve(requestId, async () => {
      if (this.watchers.size >= WATCHERS_MAX)
        throw new GemingaError('NotAllowed', `a connection may have ${WATCHERS_MAX} topic list watchers`);
      this.watchers.set(watcherId, watcher);
      try {
        let listed: readonly TopicName[] = await service.listTopics(principal, namespace);
        const filter = filterOf(pattern);
        const matching = async (): Promise<string[]> =>
          (await filter(listed.filter(({ isPersistent }) => isPersistent))).map(({ full }) => full);
        const topics = await matching();
        if (this.watchers.get(watcherId) !== watcher)
          throw new GemingaError('Closed', `watcher ${watcherId} was closed while it was being opened`);
        checkFitsInFrame(namespace, topics);
        link.send('watchTopicListSuccess', { requestId, watcherId, topics, hash: topicsHashOf(topics) });
        let known = new Set(topics);
        const update = new CoalescedTask(async () => {
          const now = new Set(await matching());
          if (this.watchers.get(watcherId) === watcher) this.announce(watcherId, known, now);
          known = now;
        });
        const watched = parseNamespaceName(namespace);
        watcher.stop = this.watches.follow(namespaceIdOf(watched), (names) => {
          // No command ends a watcher. A client that has lost its connection asks again, and is refused.
          const refusal = refusalOf(service.authorizer, principal, 'lookup', watched);
          if (refusal) return link.abort(refusal);
          listed = names;
          update.run().catch((cause: unknown) => link.abort(GemingaError.from(cause)));
        });
      } catch (error) {
        if (this.watchers.get(watcherId) === watcher) this.stop(watcherId);
        throw error;
      }
    });
  }

  unwatch({ requestId, watcherId }: Commands['watchTopicListClose']): void {
    this.stop(watcherId);
    this.peer.link.send('success', { requestId });
  }

  clientLeft(): void {
    for (const watcherId of this.watchers.keys()) this.stop(watcherId);
  }

  private stop(watcherId: Uint64): void {
    this.watchers.get(watcherId)?.stop?.();
    this.watchers.delete(watcherId);
  }

  private announce(watcherId: Uint64, before: ReadonlySet<string>, now: ReadonlySet<string>): void {
    const added = [...now].filter((topic) => !before.has(topic));
    const deleted = [...before].filter((topic) => !now.has(topic));
    while (added.length + deleted.length > 0) {
      this.peer.link.send('watchTopicUpdate', {
        watcherId,
        added: added.splice(0, NAMES_PER_UPDATE),
        deleted: deleted.splice(0, NAMES_PER_UPDATE),
        hash: topicsHashOf([...now]),
      });
    }
  }
}

/** In Pulsar, the request's mode chooses between persistent and non-persistent, whatever the pattern's scheme. */
function filterOf(text: string): TopicFilter {
  return parseTopicPattern(text.replace(SCHEME, ''), true).compile();
}

/** Java's own expressions can say more than RE2. Given the whole list, it applies such a pattern itself. */
function filterIfUnderstood(text: string): TopicFilter | undefined {
  try {
    return filterOf(text);
  } catch (error) {
    if (error instanceof GemingaError) return undefined;
    throw error;
  }
}

/** Clients drop the connection on a larger frame. */
function checkFitsInFrame(namespace: string, topics: readonly string[]): void {
  if (topics.reduce((bytes, topic) => bytes + Buffer.byteLength(topic) + 3, 0) > MESSAGE_BYTES_MAX)
    throw new GemingaError('MessageTooLarge', `${namespace} has too many topics to list in one frame`);
}
