import type { Lab } from '../lab.ts';
import { timeToReadyMs } from './ready.ts';
import { LOOPBACK, type ServerProcess } from './server-process.ts';

const SOURCE = `
  const server = require('node:http').createServer((request, response) => response.end());
  server.listen(0, '${LOOPBACK}', () => console.log('port ' + server.address().port));
`;

export const BARE_NODE = 'an empty Node.js HTTP server';

/** The least that a server on this Node costs, in time to launch and in memory. */
export async function startBareNode(lab: Lab): Promise<{ process: ServerProcess; readyMs: number }> {
  const server = lab.spawn('Node.js', [process.execPath, '--input-type=commonjs', '--eval', SOURCE]);
  const [, port] = await server.printed(/port (\d+)\n/);
  return { process: server, readyMs: await timeToReadyMs(server, Number(port)) };
}
