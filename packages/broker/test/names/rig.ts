import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { localBookies } from '@geminga/ledger';
import { ADMIN_PROTO_PATH } from '@geminga/protocol/admin';
import { Closer, SerialQueue } from '@geminga/runtime';
import { openJsonLogFile } from '@geminga/runtime/json-logger';
import { ManualClock, SimulatedDisk } from '@geminga/runtime/testing';
import { credentials, loadPackageDefinition } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { LoggedAudit } from '../../src/auth/audit.ts';
import { GrantAuthorizer } from '../../src/auth/grant-authorizer.ts';
import { startBrokerServer } from '../../src/server.ts';
import { STILL, stubFor } from '../grpc/stub.ts';
import { dial } from '../pulsar-client.ts';
import { BROKER_DEFAULTS, openBookie } from '../test-broker.ts';

const { Admin } = (loadPackageDefinition(loadSync(ADMIN_PROTO_PATH)) as never)['geminga']['v1'];

/** Half a surrogate pair becomes bytes that are not UTF-8. */
export function encoded(name: string): string {
  return Array.from(name, (one) => (/\p{Cs}/u.test(one) ? '%ED%A0%80' : encodeURIComponent(one))).join('');
}

/** As Java's URLEncoder does it. */
export const formEncoded = (name: string) => encoded(name).replaceAll('%20', '+');

/** Two brokers with every door, which can be stopped and started again on what they stored. */
export async function startRig(openStore: () => Promise<any>) {
  const directory = await mkdtemp(join(tmpdir(), 'geminga-names-'));
  const logger = openJsonLogFile(join(directory, 'log'), () => undefined);
  const auditClock = new ManualClock();
  const audit = new LoggedAudit(logger, auditClock);
  const disk = new SimulatedDisk();
  let parts = new Closer();

  async function start() {
    const metadata = parts.add(await openStore());
    const bookies = localBookies(new Map([['only', parts.add(await openBookie(disk))]]));
    const servers: any[] = [];
    while (servers.length < 2) {
      const server = await startBrokerServer({
        ...{ ...BROKER_DEFAULTS, ...STILL, metadata, bookies, logger, audit },
        ...{ bind: '127.0.0.1', advertisedHost: '127.0.0.1', pulsarPort: 0, grpcPort: 0, httpPort: 0 },
        ...{ keepAliveIntervalMs: 30_000, version: 'test' },
        authorizer: (view) => new GrantAuthorizer(view, ['anonymous'], audit),
      });
      servers.push(parts.add(server));
    }
    const pulsars = new Map();
    for (const { broker, endpoints } of servers) {
      const connection = await dial(Number(endpoints.pulsarUrl.split(':').at(-1)));
      parts.add({ close: () => void connection.socket.destroy() });
      await connection.ask('connect', { clientVersion: 'test', protocolVersion: 21 });
      pulsars.set(broker.id, { connection, turns: new SerialQueue() });
    }
    const { grpcAddress: url, httpUrl } = servers[0].endpoints;
    const adminStub = parts.add(
      new Admin(url, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 }),
    );
    return {
      metadata,
      servers,
      admin: parts.add(new AdminClient({ url })),
      client: parts.add(new Client({ url })),
      stub: parts.add(stubFor(url)) as any,
      plainAdmin: (method, body) =>
        new Promise<any>((resolve) => adminStub[method](body, (error) => resolve({ status: error?.code }))),
      /** Unlike `fetch`, it sends the path as it is. */
      rest: (method, path, body?, userAgent = 'test') =>
        new Promise<any>((resolve, reject) => {
          const headers = { 'content-type': 'application/json', 'user-agent': userAgent };
          const options = { method, headers, path: path.startsWith('/') ? path : `/admin/v2/${path}` };
          request(httpUrl, options, (response) => {
            const parse = (answer) => ({ status: response.statusCode, body: answer && JSON.parse(answer) });
            resolve(text(response).then(parse));
          })
            .on('error', reject)
            .end(JSON.stringify(body));
        }),
      /** Takes a turn on a connection to the topic's owner, or to any broker if it has none. */
      async withPulsar(topic, work: (connection: any) => Promise<any>) {
        const owner = await servers[0].broker.lookup({ role: 'anonymous' }, topic).catch(() => undefined);
        const { connection, turns } = pulsars.get(owner?.brokerId ?? servers[0].broker.id);
        return turns.run(() => work(connection));
      },
    };
  }

  const rig = {
    ...(await start()),
    auditClock,
    log: () => readFile(join(directory, 'log'), 'utf8'),
    async restart() {
      await parts.close();
      parts = new Closer();
      Object.assign(rig, await start());
    },
    async close() {
      await parts.close();
      await rm(directory, { recursive: true });
    },
  };
  return rig;
}

export type Rig = Awaited<ReturnType<typeof startRig>>;
