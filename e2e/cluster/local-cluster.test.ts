import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  describeWith,
  HOST,
  Program,
  removeDirectory,
  ROOT,
  run,
  runCli,
  startCluster,
  temporaryDirectory,
} from '../support/index.ts';

const isAlive = async (pid: number) =>
  /\) [^Z]/.test(await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => ''));

const produce = (url: string, text: string) =>
  runCli(['produce', 'greetings', `--url=${url}`], { input: `${text}\n` });

const consume = (url: string, count: number) =>
  runCli(['consume', 'greetings', `--url=${url}`, '-s', 's', '-p', 'earliest', '-n', `${count}`]);

describeWith('etcd', 'npm run cluster', () => {
  let directory: string;
  const programs: Program[] = [];
  beforeAll(async () => {
    expect(await run([process.execPath, `${ROOT}scripts/cluster.js`, '--only-bundle'])).toMatchObject({
      code: 0,
    });
  });
  beforeEach(async () => {
    directory = await temporaryDirectory();
  });
  afterEach(async () => {
    await Promise.all(programs.splice(0).map((program) => program.signal('SIGTERM')));
    await removeDirectory(directory);
  });

  /** It leads a process group, as it would in a terminal. */
  function launch(...args: string[]) {
    const flags = [
      `--data-dir=${directory}`,
      `--bind=${HOST}`,
      '--pulsar-port=0',
      '--grpc-port=0',
      '--http-port=0',
    ];
    const program = new Program([
      'setsid',
      process.execPath,
      `${ROOT}dist/cluster/main.js`,
      ...flags,
      ...args,
    ]);
    programs.push(program);
    return program;
  }

  async function ready(program: Program) {
    await program.printed(/Ctrl-C/);
    const all = (pattern: RegExp) => [...program.stdout.matchAll(pattern)].map(([, found]) => found!);
    return { pids: all(/pid (\d+)/g).map(Number), urls: all(/gRPC (\S+)/g) };
  }

  test('serves, stops in order on Ctrl-C, and has its messages the next time', async () => {
    const first = launch();
    const { pids, urls } = await ready(first);
    expect([pids.length, urls.length]).toEqual([6, 2]);
    expect(await produce(urls[0]!, 'hello')).toMatchObject({ code: 0 });
    expect(await launch().ended).toMatchObject({ code: 1, stderr: expect.stringContaining(directory) });

    process.kill(-first.child.pid!, 'SIGINT');
    expect(await first.ended).toMatchObject({ code: 0, stderr: '' });
    expect(await Promise.all(pids.map(isAlive))).not.toContain(true);
    const logOf = (name: string) => readFile(join(directory, `${name}.log`), 'utf8');
    const brokerTimes = [...(await logOf('broker-1')).matchAll(/"time":"(.*?)"/g)].map(([, time]) =>
      Date.parse(time!),
    );
    const bookieStop = /"time":"(.*?)".*"msg":"stopping"/.exec(await logOf('bookie-1'))![1]!;
    expect(Date.parse(bookieStop)).toBeGreaterThan(Math.max(...brokerTimes));

    const again = await ready(launch('--brokers=1'));
    expect(await consume(again.urls[0]!, 1)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('hello'),
    });
  });

  test('leaves no process behind when it is killed', async () => {
    const program = launch('--brokers=1');
    const { pids } = await ready(program);
    expect(await Promise.all(pids.map(isAlive))).toEqual([true, true, true, true, true]);
    await program.signal('SIGKILL');
    while ((await Promise.all(pids.map(isAlive))).includes(true)) await sleep(20);
  });

  test('names a port that is taken', async () => {
    const server = createServer().listen(0, HOST);
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    const result = await launch(`--grpc-port=${port}`).ended;
    server.close();
    expect(result).toMatchObject({
      code: 1,
      stderr: `cluster: cannot listen on ${HOST}:${port}: the port is in use; choose another with --grpc-port\n`,
    });
  });

  test.each([
    ['--bookies=2', 'a number from 3'],
    ['--bind=0.0.0.0', 'a loopback address'],
  ])('refuses %s', async (flag, reason) => {
    expect(await launch(flag).ended).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
  });
});

describeWith('etcd', 'a cluster on etcd with TLS and a password', () => {
  test('goes on after each kind of process was restarted in place, and logs no secret', async () => {
    const auth = { user: 'geminga', password: 'open-sesame' };
    const cluster = await startCluster({ brokers: 1, etcd: { tls: true, auth } });
    try {
      const [broker, bookie] = [cluster.brokers[0]!, cluster.bookies[0]!];
      const addresses = [broker.grpcAddress, bookie.address];
      expect(await produce(broker.grpcAddress, 'one')).toMatchObject({ code: 0 });
      await cluster.etcd.members[0]!.restart();
      await bookie.wipe();
      await bookie.restart();
      await broker.restart();
      expect([broker.grpcAddress, bookie.address]).toEqual(addresses);

      const added = await cluster.addBroker();
      expect(await produce(added.grpcAddress, 'two')).toMatchObject({ code: 0 });
      expect((await consume(broker.grpcAddress, 2)).stdout).toMatch(/one.*two/s);
      expect(broker.output + bookie.output).not.toContain(auth.password);
      await cluster.stop();
    } finally {
      await cluster.close();
    }
  });
});
