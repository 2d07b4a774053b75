import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from '@geminga/metadata/testing';
import { LOOPBACK } from '../../servers/server-process.ts';
import type { StartSystem } from './system.ts';

const BANNER = /Version: +(\S+).*Server is ready/s;

export const nats = natsWith({});
export const syncedNats = natsWith({ sync_interval: 'always' });

function natsWith(jetstream: object): StartSystem {
  return async (lab, replicas) => {
    const directory = lab.newDirectory();
    const addresses = (await freePorts(LOOPBACK, 2 * replicas)).map((port) => `${LOOPBACK}:${port}`);
    const routes = addresses.splice(replicas);
    const processes = addresses.map((listen, index) => {
      const name = `node-${index}`;
      const cluster = {
        name: 'bench',
        listen: routes[index],
        routes: routes.map((route) => `nats://${route}`),
      };
      const settings = {
        server_name: name,
        listen,
        jetstream: { ...jetstream, store_dir: join(directory, name) },
        ...(replicas > 1 && { cluster }),
      };
      const file = join(directory, `${name}.conf`);
      writeFileSync(file, JSON.stringify(settings, undefined, 2));
      return lab.spawn('nats-server', ['nats-server', `--config=${file}`]);
    });
    const [banner] = await Promise.all(processes.map((server) => server.printed(BANNER)));
    return { title: `NATS ${String(banner?.[1])}`, processes, directory, addresses: { nats: addresses } };
  };
}
