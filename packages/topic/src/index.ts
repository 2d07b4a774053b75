export type * from './api.ts';
export type { TopicContext } from './context.ts';
export { type CacheLimits, SharedCache } from './log/cache.ts';
export { Topic } from './topic.ts';
export { listTopics, topicExists } from './topic-record.ts';
