import { describeWith } from '../support/index.ts';
import { eventually, readTopic } from './load.ts';
import { startOffloadRig } from './offload-rig.ts';

/** How many tables one thread of an offloader has in a commit at once. */
const TABLES_AT_ONCE = 2;
const PATIENCE_MS = 600_000;
const NOT_IMPLEMENTED = { status: 501 };
/** The object whose creation makes a commit. */
const COMMIT_POINTS = {
  iceberg: 'metadata/*.metadata.json',
  delta: '_delta_log/*.json',
  hudi: '.hoodie/*.commit',
};

const isChange = ({ method, key }) => method !== 'GET' && !key.includes('.geminga-probe');
const isDataFile = ({ key }) => /(?<!checkpoint)\.parquet$/.test(key);

/** The same for the same request of any commit. */
function kindOf(request) {
  const [, , , directory] = request.key.split('/');
  const ending = /(\.[a-z]+)*$/.exec(request.key)![0];
  return `${request.method} ${isDataFile(request) || /^\d/.test(directory) ? 'data' : directory}/*${ending}`;
}

describeWith('etcd', 'geminga offloader', () => {
  describeWith('seaweedfs', 'on S3', () => {
    describeWith('table-readers', 'leaves each row in its table once', (readersPython) => {
      let rig;
      beforeAll(async () => {
        rig = await startOffloadRig(readersPython);
        const offloader = rig.startOffloader();
        await catchUp(rig.topics);
        await offloader.stop();
      }, PATIENCE_MS);
      afterAll(() => rig.close());

      async function catchUp(topics) {
        for (const topic of topics) await Promise.all([topic.publish(0), topic.publish(1)]);
        for (const topic of topics) await eventually(topic.isCaughtUp);
      }

      async function expectExactRows(topics) {
        for (const topic of topics) expect(await topic.rows()).toEqual(topic.published.toSorted());
      }

      /** Resolves when each topic is held at a step that it has not been stopped at, or has no such step left. */
      async function holdAtNewSteps(topics, stepsByTopic) {
        const [committing, held] = [new Set(), new Set()];
        const counts = new Map<string, number>();
        const names = new Map<object, string>();
        rig.proxy.hook = (request, when) => {
          const topic = topics.find(({ owns }) => owns(request.key));
          if (!topic || !isChange(request)) return;
          // What comes before the first data file is the takeover, which clears up after the last offloader.
          if (request.method === 'PUT' && isDataFile(request)) committing.add(topic);
          if (!committing.has(topic)) return;
          if (when === 'before') {
            const kind = `${topic.format} ${kindOf(request)}`;
            counts.set(kind, (counts.get(kind) ?? 0) + 1);
            names.set(request, `${kind} #${counts.get(kind)}`);
          }
          const [steps, step] = [stepsByTopic.get(topic), `${when} ${names.get(request)}`];
          if (!held.has(topic)) {
            if (steps.has(step)) return;
            steps.add(step);
            held.add(topic);
          }
          return new Promise(() => undefined);
        };
        for (const topic of topics) await eventually(() => held.has(topic) || topic.isCaughtUp());
        return topics.filter((topic) => !held.has(topic));
      }

      test(
        'when it is killed before and after each change that a commit makes',
        async () => {
          const stepsByTopic = new Map<any, Set<string>>(rig.topics.map((topic) => [topic, new Set()]));
          let left = rig.topics;
          let wrecks: any[] = [];
          while (left.length > 0) {
            const topics = left.slice(0, TABLES_AT_ONCE);
            await Promise.all(topics.map((topic) => topic.publish(1)));
            const offloader = rig.startOffloader();
            const [finished] = await Promise.all([
              holdAtNewSteps(topics, stepsByTopic),
              // What the last one left is sound, while the next is still starting.
              ...wrecks.map(async (topic) => {
                const rows = await topic.rows();
                expect(rows).toEqual(topic.published.toSorted().slice(0, Math.max(2, rows.length)));
              }),
            ]);
            await offloader.kill();
            await rig.expireLeases();
            wrecks = topics;
            // They take turns, so that none is left to go on alone.
            left = [...left.slice(1), left[0]].filter((topic) => !finished.includes(topic));
          }

          for (const [{ format }, steps] of stepsByTopic) {
            expect(steps).toContain(`before ${format} PUT data/*.parquet #1`);
            expect(steps).toContain(`after ${format} PUT ${COMMIT_POINTS[format]} #1`);
          }
          await expectExactRows(rig.topics);
        },
        PATIENCE_MS,
      );

      /** Holds back the request that would commit the next data file of each topic. */
      async function holdCommits(topics) {
        const [uploaded, held, answered] = [new Set(), new Map<object, object>(), new Set()];
        let release;
        const released = new Promise((resolve) => (release = resolve));
        rig.proxy.hook = (request, when) => {
          const topic = topics.find(({ owns }) => owns(request.key));
          if (!topic || request.method !== 'PUT') return;
          if (held.get(topic) === request) answered.add(topic);
          if (isDataFile(request)) uploaded.add(topic);
          const isCommit = when === 'before' && kindOf(request) === `PUT ${COMMIT_POINTS[topic.format]}`;
          if (!isCommit || !uploaded.has(topic) || held.has(topic)) return;
          held.set(topic, request);
          return released;
        };
        for (const topic of topics) await topic.publish(0);
        await eventually(() => held.size === topics.length);
        return async () => {
          release();
          await eventually(() => answered.size === topics.length);
        };
      }

      test(
        'when it is frozen as it commits, and its request arrives after another has taken over',
        async () => {
          rig.proxy.hook = undefined;
          let sleeper = rig.startOffloader('--lease-ttl=2s');
          for (const topics of [rig.topics.slice(0, TABLES_AT_ONCE), rig.topics.slice(TABLES_AT_ONCE)]) {
            const deliver = await holdCommits(topics);
            sleeper.signal('SIGSTOP');
            const successor = rig.startOffloader('--lease-ttl=2s');
            for (const topic of topics) await eventually(topic.isCaughtUp);
            await catchUp(topics);

            await deliver();
            sleeper.signal('SIGCONT');
            await eventually(async () => (await rig.registered()).length === 2);
            await catchUp(topics);
            await expectExactRows(topics);
            expect(await sleeper.stop()).toBe(0);
            sleeper = successor;
          }
          await sleeper.stop();
        },
        PATIENCE_MS,
      );

      test(
        'when the store has no conditional writes, and the brokers replay it from there',
        async () => {
          rig.proxy.hook = ({ headers }) => headers['if-none-match'] && NOT_IMPLEMENTED;
          rig.startOffloader();
          await catchUp(rig.topics);
          expect((await rig.metadata.list('/table-registers/')).items).toHaveLength(rig.topics.length);
          await expectExactRows(rig.topics);

          for (const { format, published } of rig.topics) {
            const value = { format, bookieSeconds: 0 };
            await rig.admin.setPolicy({ level: 'topic', target: format, name: 'lakehouse', value });
            await rig.admin.offloadTopic({ topic: format });
            await eventually(async () =>
              (await rig.status(format)).partitions.every(({ bytesOnBookies }) => bytesOnBookies === 0),
            );
            await rig.admin.unloadTopic({ topic: format });
            const replayed: string[] = [];
            for (const index of [0, 1])
              replayed.push(...(await readTopic(rig.cluster, `${format}-partition-${index}`)));
            expect(replayed).toEqual(published.toSorted());
          }
        },
        PATIENCE_MS,
      );
    });
  });
});
