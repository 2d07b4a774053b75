export * from './balancer/index.ts';
export * from './broker.ts';
export * from './server.ts';
