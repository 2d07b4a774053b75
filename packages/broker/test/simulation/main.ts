import { parseArgs } from 'node:util';
import { Cluster } from './cluster.ts';
import { LedgerWorkload } from './ledger-workload.ts';
import { Nemesis } from './nemesis.ts';
import { findMissingReplica } from './replicas.ts';
import { TopicWorkload } from './topic-workload.ts';
import { World } from './world.ts';

const FAULTS_MS = 10_000;
const STORM_MS = 4000;
/** Every seed that is a multiple of this is a storm. */
const STORM_EVERY = 20;
/** Faults that were injected last end by themselves within this. */
const AFTERMATH_MS = 2000;
const REPAIR_MS = 180_000;

async function story(world: World, isStorm: boolean, totals) {
  const cluster = await Cluster.create(world, isStorm);
  const [topics, ledgers] = [new TopicWorkload(cluster), new LedgerWorkload(cluster)];
  const nemesis = new Nemesis(cluster);
  for (const host of cluster.hosts) host.start();
  await (isStorm ? nemesis.storm(STORM_MS) : nemesis.rage(FAULTS_MS));
  ledgers.stop();
  nemesis.heal();
  await topics.finish();
  await world.sleep(AFTERMATH_MS);
  await ledgers.audit();
  await world.eventually(REPAIR_MS, () => findMissingReplica(cluster));
  await topics.audit();
  totals.messages += topics.confirmedCount;
  totals.ledgers += ledgers.count;
}

const { values } = parseArgs({
  options: {
    from: { type: 'string', default: '1' },
    seeds: { type: 'string', default: '300' },
    step: { type: 'string', default: '1' },
    trace: { type: 'boolean', default: false },
    'keep-going': { type: 'boolean', default: false },
  },
});
const totals = { seeds: 0, failures: 0, events: 0, messages: 0, ledgers: 0 };
let current: World;
// In a real process this would be the end of it.
process.on('unhandledRejection', (error) => (current.violation ??= error as Error));

for (let seed = Number(values.from); totals.seeds < Number(values.seeds); seed += Number(values.step)) {
  const world = (current = new World(seed, values.trace ? console.log : undefined));
  totals.seeds++;
  try {
    await world.run(() => story(world, seed % STORM_EVERY === 0, totals));
  } catch (error: any) {
    totals.failures++;
    console.log(
      `seed ${seed} failed at ${Math.round(world.nowMs)} ms: ${values.trace ? error.stack : error.message}`,
    );
    if (!values['keep-going']) break;
  } finally {
    totals.events += world.eventCount;
  }
  await new Promise(setImmediate);
}
if (totals.failures > 0) console.log('Replay one with: npm run simulate -- --from SEED --seeds 1 --trace');
console.log(JSON.stringify(totals));
process.exit(totals.failures > 0 ? 1 : 0);
