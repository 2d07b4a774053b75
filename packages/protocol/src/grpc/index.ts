export * from './channel-options.ts';
export * from './descriptor.ts';
export * from './messaging-service.ts';
export * from './messaging-types.ts';
export * from './peer-service.ts';
export * from './service-definition.ts';
export * from './status.ts';
export * from './valve.ts';
