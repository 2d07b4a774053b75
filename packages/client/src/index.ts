export { GemingaError, type ErrorCode } from '@geminga/protocol';
export type { Compression } from '@geminga/protocol/messages';
export { Client, type ClientOptions } from './client.ts';
export type { Consumer, ConsumerOptions, SubscriptionMode } from './consumer.ts';
export type { ReceiveOptions } from './inbox.ts';
export { MessageId } from './message-id.ts';
export { measureMessage, type Message, type OutgoingMessage } from './message.ts';
export type { Producer, ProducerOptions } from './producer.ts';
export type { Reader, ReaderOptions } from './reader.ts';
