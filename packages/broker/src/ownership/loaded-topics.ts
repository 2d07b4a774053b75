import { GemingaError, type TopicName } from '@geminga/protocol';
import { allFinished, type Clock } from '@geminga/runtime';
import type { Topic } from '@geminga/topic';
import { Roster } from './roster.ts';

/** Closing gives up on the topics that are left once none has finished for this long. */
export const CLOSE_STALL_MS = 3000;

/** The topics of one bundle that are in memory. A topic is loaded once, and again only after it has closed. */
export class LoadedTopics {
  readonly roster = new Roster();
  /** The last load or unload of each topic that has one under way. They take turns. */
  private readonly busy = new Map<string, Promise<unknown>>();
  private readonly loads = new Map<string, Promise<Topic>>();
  private readonly loaded = new Map<string, Topic>();
  private closeReason: GemingaError | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly load: (name: TopicName, create: boolean) => Promise<Topic>,
  ) {}

  all(): Iterable<Topic> {
    return this.loaded.values();
  }

  /** Those that are loading or closing count too. */
  get size(): number {
    return this.loaded.size + this.loads.size;
  }

  get haveUnsavedAcks(): boolean {
    return [...this.all()].some((topic) => topic.hasUnsavedAcks);
  }

  peek(name: TopicName): Topic | undefined {
    const topic = this.loaded.get(name.full);
    return topic?.closing ? undefined : topic;
  }

  /** Has the next round of upkeep see to the topic, if it is loaded. */
  wake(name: TopicName): Topic | undefined {
    const topic = this.peek(name);
    if (topic) this.roster.wake(topic);
    return topic;
  }

  async get(name: TopicName, create: boolean): Promise<Topic> {
    this.checkOpen();
    const key = `${String(create)} ${name.full}`;
    const ready = (this.busy.has(name.full) ? undefined : this.peek(name)) ?? this.loads.get(key);
    if (ready) return ready;
    const load = this.inTurn(name, () => this.reload(name, create)).finally(() => this.loads.delete(key));
    this.loads.set(key, load);
    return load;
  }

  /** Closes the topic if it is loaded, and keeps it out of memory while `work` runs. */
  async unload(name: TopicName, reason: GemingaError, work?: () => Promise<void>): Promise<void> {
    await this.unloadIf(name, () => true, reason, work);
  }

  /** Like `unload`, but only if `isDue` holds once its turn has come. Returns whether it did. */
  unloadIf(
    name: TopicName,
    isDue: () => boolean,
    reason: GemingaError,
    work?: () => Promise<void>,
  ): Promise<boolean> {
    return this.inTurn(name, async () => {
      this.checkOpen();
      if (!isDue()) return false;
      await this.drop(name, reason);
      await work?.();
      return true;
    });
  }

  /** Waits for the loads and unloads of the topic that are under way. */
  async settled(name: TopicName): Promise<void> {
    await this.busy.get(name.full)?.catch(() => undefined);
  }

  /** Closes every topic, even if some fail to, and loads no more. */
  async close(reason: GemingaError): Promise<void> {
    this.closeReason ??= reason;
    const closings = [...this.all()].map(async (topic) => {
      // One that closed by itself has reported why.
      const closing = topic.closing?.catch(() => undefined) ?? topic.close(reason);
      await closing.finally(() => this.forget(topic));
    });
    await allFinished([...closings, Promise.allSettled(this.busy.values())]).catch((cause: unknown) => {
      throw GemingaError.from(cause);
    });
  }

  /** Ends all producers and consumers now, without waiting for storage. */
  abort(reason: GemingaError): void {
    this.closeReason ??= reason;
    for (const topic of this.loaded.values()) topic.abort(reason);
  }

  private checkOpen(): void {
    if (this.closeReason) throw this.closeReason;
  }

  private inTurn<T>(name: TopicName, work: () => Promise<T>): Promise<T> {
    const turn = (this.busy.get(name.full) ?? Promise.resolve()).then(work, work).finally(() => {
      if (this.busy.get(name.full) === turn) this.busy.delete(name.full);
    });
    this.busy.set(name.full, turn);
    return turn;
  }

  private async reload(name: TopicName, create: boolean): Promise<Topic> {
    this.checkOpen();
    const open = this.peek(name);
    if (open) return open;
    if (this.loaded.has(name.full))
      await this.drop(name, new GemingaError('Unavailable', `${name.full} is being unloaded`));
    const topic = await this.load(name, create);
    this.loaded.set(name.full, topic);
    this.roster.add(topic);
    if (this.closeReason) await this.drop(name, this.closeReason);
    this.checkOpen();
    return topic;
  }

  /** However a topic ends, its next load starts from what metadata says, and fences a close that stalled. */
  private async drop(name: TopicName, reason: GemingaError): Promise<void> {
    const topic = this.loaded.get(name.full);
    if (!topic) return;
    await new Promise<void>((resolve) => {
      const deadline = this.clock.after(CLOSE_STALL_MS, () => {
        topic.abort(reason);
        resolve();
      });
      const finish = (): void => {
        deadline.cancel();
        resolve();
      };
      topic.close(reason).then(finish, finish);
    });
    this.forget(topic);
  }

  private forget(topic: Topic): void {
    this.loaded.delete(topic.name.full);
    this.roster.delete(topic);
  }
}
