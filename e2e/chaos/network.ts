import { CLIENTS, SERVERS } from './schedule.ts';
import { run } from './shell.ts';

/** From the range that is set aside for benchmarks. The bridge leads nowhere else. */
export function addressOf(host: string): string {
  return `198.18.0.${host === CLIENTS ? 1 : 10 + SERVERS.indexOf(host)}`;
}

/** What to put before a command to run it on a host. `ip netns exec` would also pin every mount. */
export function enter(host: string): [string, ...string[]] {
  return host === CLIENTS ? ['env'] : ['nsenter', `--net=/run/netns/${host}`];
}

/** A namespace for each server, around a bridge in this process's own, where the clients are. */
export async function buildNetwork(): Promise<void> {
  const ip = (command: string) => run('ip', ...command.split(' '));
  await ip('link set lo up');
  await ip('link add name switch up type bridge');
  await ip(`address add ${addressOf(CLIENTS)}/24 dev switch`);
  for (const host of SERVERS) {
    await ip(`netns add ${host}`);
    await ip(`link add name ${host} up master switch type veth peer name eth0 netns ${host}`);
    await ip(`-netns ${host} address add ${addressOf(host)}/24 dev eth0`);
    await ip(`-netns ${host} link set eth0 up`);
    await ip(`-netns ${host} link set lo up`);
  }
}

export type Undo = () => Promise<unknown>;

export function dropFrom(senders: readonly string[], hosts: readonly string[]): Promise<Undo> {
  return dropArriving(`ip saddr { ${senders.map(addressOf).join()} }`, hosts);
}

export function dropPercent(percent: number, hosts: readonly string[]): Promise<Undo> {
  return dropArriving(`iifname != lo numgen random mod 100 < ${percent}`, hosts);
}

let tableCount = 0;

/** On arrival, so that the sender gets no error. Each has a table of its own, to be undone by itself. */
async function dropArriving(match: string, hosts: readonly string[]): Promise<Undo> {
  const table = `table ip fault${++tableCount}`;
  const nft = (script: string) => Promise.all(hosts.map((host) => run(...enter(host), 'nft', script)));
  await nft(`${table} { chain input { type filter hook input priority 0; ${match} drop; }; }`);
  return () => nft(`delete ${table}`);
}
