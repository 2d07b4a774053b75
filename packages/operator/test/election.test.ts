import { setImmediate as turn } from 'node:timers/promises';
import { silentLogger as logger } from '@geminga/runtime';
import { ManualClock, SeededRandom } from '@geminga/runtime/testing';
import { ApiError, KubeApi, type Request } from '../src/kube/api.ts';
import { Election } from '../src/kube/election.ts';

const LEASE_MS = 10_000;

/** One Lease behind a network that can be slow or cut, and the operators that want it. */
class Rig {
  readonly clock = new ManualClock();
  readonly leaders = new Set<string>();
  readonly cutOff = new Set<string>();
  readonly lost: string[] = [];
  mostLeaders = 0;
  writes = 0;
  delayMs = () => 0;
  private lease: any;

  start(identity: string, name = identity) {
    const send = async (request: Request) => {
      await this.travel(name);
      const answer = this.serve(request);
      await this.travel(name);
      return answer;
    };
    return new Election({
      ...{ api: new KubeApi(send), namespace: 'ops', name: 'lease', identity, leaseSeconds: LEASE_MS / 1000 },
      onElected: () => (this.mostLeaders = Math.max(this.mostLeaders, this.leaders.add(name).size)),
      onLost: () => {
        this.leaders.delete(name);
        this.lost.push(name);
      },
      clock: this.clock,
      logger,
    });
  }

  async pass(durationMs: number) {
    for (let left = durationMs; left > 0; left -= 250) {
      await turn();
      this.clock.advance(250);
    }
    await turn();
  }

  private async travel(name: string) {
    const delayMs = this.delayMs();
    if (delayMs > 0) await new Promise<void>((resolve) => this.clock.after(delayMs, resolve));
    if (this.cutOff.has(name)) throw new Error('no route');
  }

  private serve({ method, body }: any) {
    if (method === 'GET' && !this.lease) throw new ApiError(404, 'not found');
    if (method === 'GET') return this.lease;
    if (body.metadata.resourceVersion !== this.lease?.metadata.resourceVersion)
      throw new ApiError(409, 'conflict');
    const merged = (...parts: object[]) =>
      Object.fromEntries(Object.entries(Object.assign({}, ...parts)).filter(([, value]) => value !== null));
    const annotations = merged(this.lease?.metadata.annotations, body.metadata.annotations);
    const metadata = { name: 'lease', namespace: 'ops', annotations, resourceVersion: `${++this.writes}` };
    return (this.lease = {
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata,
      spec: merged(this.lease?.spec, body.spec),
    });
  }
}

async function led() {
  const rig = new Rig();
  const first = rig.start('a');
  await rig.pass(1000);
  expect([...rig.leaders]).toEqual(['a']);
  return { rig, first };
}

test('a lone leader writes once', async () => {
  const { rig } = await led();
  await rig.pass(5 * LEASE_MS);
  expect(rig).toMatchObject({ writes: 1, lost: [] });
});

test('a leader that answers challenges stays', async () => {
  const { rig } = await led();
  rig.start('b');
  await rig.pass(5 * LEASE_MS);
  expect([...rig.leaders]).toEqual(['a']);
});

test('one that is cut off gives up before another takes over', async () => {
  const { rig } = await led();
  rig.cutOff.add('a');
  rig.start('b');
  await rig.pass(LEASE_MS * 0.9);
  expect(rig).toMatchObject({ leaders: new Set(), lost: ['a'] });
  await rig.pass(LEASE_MS * 0.4);
  expect([...rig.leaders]).toEqual(['b']);
});

test('one that closes is followed at once', async () => {
  const { rig, first } = await led();
  rig.start('b');
  await first.close();
  rig.leaders.delete('a');
  await rig.pass(LEASE_MS / 10);
  expect([...rig.leaders]).toEqual(['b']);
});

test('one that restarts resumes at once', async () => {
  const { rig } = await led();
  rig.cutOff.add('a');
  rig.start('a', 'a again');
  await rig.pass(250);
  expect(rig.leaders).toContain('a again');
});

test.each([1, 2, 3, 4, 5])('there are never two leaders on a bad network, with seed %d', async (seed) => {
  const random = new SeededRandom(seed);
  const rig = new Rig();
  rig.delayMs = () => (random.next() < 0.05 ? random.next() * 1.5 * LEASE_MS : 10);
  let started = 0;
  for (let round = 0; round < 150; round++) {
    while (started - rig.lost.length < 3) rig.start(`${started++}`);
    await rig.pass(LEASE_MS / 2);
  }
  expect(rig.lost.length).toBeGreaterThan(3);
  expect(rig.mostLeaders).toBe(1);
});
