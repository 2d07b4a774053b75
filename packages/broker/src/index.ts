export * from './broker.ts';
export type * from './door.ts';
export { openGrpcDoor } from './grpc/door.ts';
export * from './http-door.ts';
export { formatAddress } from './listen.ts';
export * from './pulsar/door.ts';
