export * from './cli.ts';
export * from './cluster.ts';
export * from './server.ts';
export * from './tools.ts';
