// What each release has stored opens whole. See docs/upgrades.md.
import { join } from 'node:path';
import { commitNow } from '../releases/contents.ts';
import { ask, type Expected, readLog, readPending } from '../releases/expected.ts';
import { folderOf, readJson, releases } from '../releases/folders.ts';
import { unpack } from '../releases/packed-files.ts';
import { CHORE_KINDS } from '../releases/record-kinds.ts';
import { type Clients, peerOf, type Side, SIDES, Site, until } from '../releases/site.ts';
import { describeWith, removeDirectory, temporaryDirectory } from '../support/index.ts';

const TIMEOUT_MS = 180_000;
const TEN_YEARS_MS = 3650 * 86_400_000;
const COMPLAINT = /"level":"(error|fatal)"|"level":"warn".*(damage|limbo|afresh|restor|format version)/i;
const ADDED = { value: 'from a later release', key: 'later' };

describe.each(releases())('release %s', (version) => {
  describeWith('etcd', 'its standalone directory and its cluster', () => {
    const folder = folderOf(version);
    const expectedOf = (side: Side): Expected => readJson(folder, side, 'expected.json');
    const { frozenAtMs } = expectedOf('standalone');
    let root: string, site: Site;
    const onBoth = (work: (clients: Clients, expected: Expected) => Promise<void>) =>
      Promise.all(SIDES.map((side) => site.withClients(side, (clients) => work(clients, expectedOf(side)))));

    /** Puts a side's files and records in place, with its peer's present address. */
    async function copyIn(side: Side) {
      unpack(join(folder, side), site.directoryOf(side));
      const readdressed = (text: string) =>
        Buffer.from(text.replaceAll(expectedOf(side).peerAddress, site.addressOf(peerOf(side))));
      await site.withMetadata(side, async (store) => {
        const put = (key, text) => store.transact([], [{ kind: 'put', key, value: readdressed(text) }]);
        const records = Object.entries(readJson(folder, side, 'metadata.json'));
        // Standalone has all of them in its own log.
        const needed = records.filter(([key]) => side === 'cluster' || key.startsWith('/other-clusters/'));
        await Promise.all(needed.map(([key, record]) => put(key, JSON.stringify(record))));
      });
    }

    /** The servers' clocks are set, so that today's date plays no part. */
    async function startAt(timeMs: number) {
      site.setClocks(timeMs);
      await allEnded(SIDES.map((side) => site.start(side)));
    }

    async function stopWithoutComplaint() {
      const codes = await Promise.all(SIDES.map((side) => site.stop(side)));
      const complaints = SIDES.flatMap((side) => site.outputOf(side)).filter((line) => COMPLAINT.test(line));
      expect({ complaints, codes: codes.flat() }).toEqual({ complaints: [], codes: [0, 0, 0, 0, 0] });
    }

    beforeAll(async () => {
      site = await Site.open((root = await temporaryDirectory()));
      await allEnded(SIDES.map(copyIn));
      await startAt(frozenAtMs + 60_000);
    }, TIMEOUT_MS);

    afterAll(async () => {
      await site?.close();
      await removeDirectory(root);
    });

    test('have all that they were given', () => onBoth(checkAsFrozen), TIMEOUT_MS);

    test(
      'finish the work that was left undone',
      async () => {
        await site.withMetadata('cluster', async (store) => {
          for (const kind of CHORE_KINDS) {
            await until(
              `no ${kind} are left`,
              async () => (await store.list(`/${kind}/`)).items.length === 0,
            );
          }
        });
        await site.withClients('cluster', async ({ admin }) => {
          await until(
            'all is replicated',
            async () => (await admin.listBookies()).underReplicatedLedgers === 0,
          );
          const ids = Object.keys(readJson(folder, 'cluster/metadata.json')).flatMap(
            (key) => /^\/bookies\/(.*)/.exec(key)?.[1] ?? [],
          );
          expect(site.cluster.bookies.map(({ id }) => id).sort()).toEqual(ids);
        });
      },
      TIMEOUT_MS,
    );

    test(
      'take writes, and have the old and the new after a restart ten years on',
      async () => {
        await onBoth(write);
        await stopWithoutComplaint();
        await startAt(frozenAtMs + TEN_YEARS_MS);
        await onBoth(checkAsWritten);
        await stopWithoutComplaint();
      },
      TIMEOUT_MS,
    );

    test(
      'a directory in the middle of a restore opens too, and that can be finished',
      async () => {
        const { restore, topic, messages } = readJson(folder, 'restored/expected.json');
        await allEnded(SIDES.map((side) => site.kill(side)));
        await removeDirectory(site.directoryOf('standalone'));
        unpack(join(folder, 'restored'), site.directoryOf('standalone'));
        site.setClocks(frozenAtMs + TEN_YEARS_MS);
        await site.start('standalone');
        await site.withClients('standalone', async (clients) => {
          expect(await ask(clients, 'getRestore', {})).toMatchObject(restore);
          await (await clients.client.createProducer({ topic })).send(ADDED);
          expect(await readLog(clients, { topic }, 0)).toMatchObject([...messages, ADDED]);
          await clients.admin.finishRestore({});
          expect(await ask(clients, 'getRestore', {})).toMatchObject({ state: 'finished', losses: [] });
        });
        expect(site.outputOf('standalone').filter((line) => /"level":"(error|fatal)"/.test(line))).toEqual(
          [],
        );
      },
      TIMEOUT_MS,
    );
  });
});

/** So that nothing is still starting when the site is closed. */
async function allEnded(tasks: Promise<unknown>[]) {
  await Promise.allSettled(tasks);
  await Promise.all(tasks);
}

async function checkAsFrozen(clients: Clients, expected: Expected) {
  await checkAnswers(clients, [...expected.definitions, ...expected.figures]);
  await checkMessages(clients, expected);
  for (const { topic, name, lastSequenceId } of expected.deduplicated) {
    const producer = await clients.client.createProducer({ topic, name });
    expect([topic, producer.lastSequenceId]).toEqual([topic, lastSequenceId]);
    expect((await producer.send({ value: 'again', sequenceId: lastSequenceId })).isDuplicate).toBe(true);
  }
}

async function write(clients: Clients, { logs, offloaded }: Expected) {
  const open = logs.filter((log) => !log.isEnded && !log.isFedByPeer && !log.readCompacted);
  await Promise.all(
    open.map(async ({ topic }) => (await clients.client.createProducer({ topic })).send(ADDED)),
  );
  for (const topic of offloaded) await commitNow(clients, topic);
}

async function checkAsWritten(clients: Clients, expected: Expected) {
  const logs = expected.logs.map((log) =>
    log.isEnded ? log : { ...log, messages: [...log.messages, ADDED] },
  );
  const subscriptions = expected.subscriptions.map((each) => {
    const due = (each.delayed ?? []).map((value) => ({ value }));
    return { ...each, pending: [...due, ...each.pending, { value: ADDED.value }] };
  });
  await checkAnswers(clients, expected.definitions);
  await checkMessages(clients, { ...expected, logs, subscriptions });
}

async function checkAnswers(clients: Clients, answers: Expected['definitions']) {
  for (const { method, request, answer } of answers) {
    expect({ method, request, answer: await ask(clients, method, request) }).toMatchObject({
      method,
      request,
      answer,
    });
  }
}

async function checkMessages(clients: Clients, { logs, subscriptions }: Expected) {
  await allEnded(
    logs.map(async (log) => {
      expect({ ...log, messages: await readLog(clients, log, log.messages.length) }).toMatchObject({
        ...log,
      });
    }),
  );
  for (const each of subscriptions) {
    const pending = await readPending(clients, each.topic, each.subscription, each.pending.length);
    expect({ ...each, pending }).toMatchObject({ ...each });
  }
}
