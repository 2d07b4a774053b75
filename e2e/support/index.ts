export * from './cli.ts';
export * from './cluster.ts';
export * from './s3-proxy.ts';
export * from './server.ts';
export * from './tools.ts';
