import { silentLogger, systemClock as clock } from '@geminga/runtime';
import { securityOf, type EtcdTls } from '../etcd/credentials.ts';
import { type EtcdAuth, Member } from '../etcd/member.ts';
import { method, type Reply } from '../etcd/wire.ts';

const TIMEOUT_MS = 10_000;
const READ_AND_WRITE = 2;

/** What an operator would do with etcdctl, which Debian packages apart from the server. */
export class EtcdAdmin {
  private root: EtcdAuth | undefined;

  constructor(private readonly tls: EtcdTls | undefined) {}

  async revision(endpoint: string, timeoutMs = TIMEOUT_MS): Promise<number> {
    const { header } = await this.call(endpoint, 'KV', 'Range', { key: Buffer.from('/') }, timeoutMs);
    return header.revision.toNumber();
  }

  async compact(endpoint: string): Promise<void> {
    await this.call(endpoint, 'KV', 'Compact', { revision: await this.revision(endpoint), physical: true });
  }

  /** The user may read and write the keys under `/geminga`, and no others. */
  async enableAuth(endpoint: string, { user, password }: EtcdAuth): Promise<void> {
    const call = (name: string, request: object): Promise<Reply> =>
      this.call(endpoint, 'Auth', name, request);
    for (const name of ['root', user]) {
      await call('UserAdd', { name, password });
      await call('RoleAdd', { name });
      await call('UserGrantRole', { user: name, role: name });
    }
    const perm = {
      permType: READ_AND_WRITE,
      key: Buffer.from('/geminga/'),
      rangeEnd: Buffer.from('/geminga0'),
    };
    await call('RoleGrantPermission', { name: user, perm });
    await call('AuthEnable', {});
    this.root = { user: 'root', password };
  }

  private async call(
    endpoint: string,
    service: string,
    name: string,
    request: object,
    timeoutMs = TIMEOUT_MS,
  ): Promise<Reply> {
    const security = securityOf(false, this.tls);
    const member = new Member(endpoint, { security, auth: this.root, clock, logger: silentLogger });
    try {
      return await member.call(method<object, Reply>(service, name), request, clock.monotonic() + timeoutMs);
    } finally {
      member.close();
    }
  }
}
