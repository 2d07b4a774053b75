export * from './cli.ts';
export * from './server.ts';
export * from './tools.ts';
