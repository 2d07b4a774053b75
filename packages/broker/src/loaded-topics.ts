import { GemingaError, type TopicName } from '@geminga/protocol';
import type { Topic } from '@geminga/topic';

/** The topics that a broker has in memory. A topic is loaded once, and again only after it has closed. */
export class LoadedTopics {
  private readonly loads = new Map<string, Promise<Topic>>();
  private readonly loaded = new Map<string, Topic>();
  private closeReason: GemingaError | undefined;

  constructor(private readonly load: (name: TopicName) => Promise<Topic>) {}

  all(): Iterable<Topic> {
    return this.loaded.values();
  }

  async get(name: TopicName): Promise<Topic> {
    if (this.closeReason) throw this.closeReason;
    const topic = this.loaded.get(name.full);
    if (topic && !topic.closing) return topic;

    let load = this.loads.get(name.full);
    if (!load) {
      load = this.reload(name, topic).finally(() => this.loads.delete(name.full));
      this.loads.set(name.full, load);
    }
    return load;
  }

  /** Closes every topic, even if some fail to, and loads no more. */
  async close(reason: GemingaError): Promise<void> {
    this.closeReason = reason;
    await Promise.allSettled(this.loads.values());
    const open = [...this.loaded.values()].filter((topic) => !topic.closing);
    const outcomes = await Promise.allSettled(open.map((topic) => topic.close(reason)));
    await Promise.allSettled([...this.loaded.values()].map((topic) => topic.close(reason)));
    const failure = outcomes.find((outcome) => outcome.status === 'rejected');
    if (failure) throw GemingaError.from(failure.reason);
  }

  private async reload(name: TopicName, stale: Topic | undefined): Promise<Topic> {
    // However the old one ended, the new one starts from what metadata says.
    await stale?.closing?.catch(() => undefined);
    this.loaded.delete(name.full);
    const topic = await this.load(name);
    this.loaded.set(name.full, topic);
    return topic;
  }
}
