export { dialBookie, type DialOptions } from './client.ts';
export { serveLink, type LinkServer, type LinkServerOptions } from './server.ts';
