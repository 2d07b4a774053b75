export * from './api.ts';
export { Compactor } from './compaction/compactor.ts';
export type { TopicContext } from './context.ts';
export { deleteTopic } from './deletion.ts';
export { type CacheLimits, SharedCache } from './log/cache.ts';
export type * from './stats.ts';
export type * from './tiering/api.ts';
export { Topic } from './topic.ts';
export { listTopics, topicAbsence, topicCreation, topicExists, topicRecords } from './topic-record.ts';
