import type { Lab } from '../lab.ts';
import { SpreadConnection } from '../load/spread-connection.ts';
import { formatNumber } from '../report/markdown.ts';
import type { Row } from '../report/row.ts';
import { interleave } from '../rounds.ts';
import { startGeminga } from '../servers/geminga.ts';
import { type Contender, figuresOf, publishRate, type Turn } from './contender.ts';
import { inMb, type Plan, type Scenario, UNBATCHED } from './scenario.ts';

const TOPIC_COUNT = 10_000;
const ROUND_MESSAGES = 300_000;
/** The deepest window of the unbatched scenario. It leaves about six messages of each topic unconfirmed. */
const DEEP_WINDOW = 64_000;
/** Less than one for each topic, so that no message finds another of its topic to be stored with. */
const SHALLOW_WINDOW = 4000;

/** The same unbatched messages go to one topic, and one at a time to each of many in turn. */
export const activeTopics: Scenario = async (lab, plan) => {
  const topicCount = Math.ceil(TOPIC_COUNT * plan.scale);
  const messageCount = Math.ceil(ROUND_MESSAGES * plan.scale);
  const one = await spreadOver(lab, plan, 1);
  const many = await spreadOver(lab, plan, topicCount);

  const turns = await interleave(lab, plan.roundCount, {
    oneDeep: () => publishRate(one, messageCount, DEEP_WINDOW),
    manyDeep: () => publishRate(many, messageCount, DEEP_WINDOW),
    oneShallow: () => publishRate(one, messageCount, SHALLOW_WINDOW),
    manyShallow: () => publishRate(many, messageCount, SHALLOW_WINDOW),
  });
  const name = `Unbatched 100 B over ${formatNumber(topicCount)} topics`;
  const rowsAt = (window: number, ofOne: readonly Turn[], ofMany: readonly Turn[]): Row[] => [
    {
      name: `${name}, ${formatNumber(window)} unconfirmed`,
      unit: 'msg/s',
      ...figuresOf(ofMany),
      baseline: { name: 'one topic', figure: figuresOf(ofOne).figure },
      target: { bound: 'at least', limit: 0.5, relative: true },
    },
    {
      name: `Unbatched 100 B to one topic, ${formatNumber(window)} unconfirmed`,
      unit: 'msg/s',
      ...figuresOf(ofOne),
    },
  ];
  return {
    rows: [
      ...rowsAt(DEEP_WINDOW, turns.oneDeep, turns.manyDeep),
      ...rowsAt(SHALLOW_WINDOW, turns.oneShallow, turns.manyShallow),
      { name: `${name}: peak resident`, ...inMb(many.peakResidentBytes()) },
    ],
    notes: [`Active topics: ${formatNumber(messageCount)} messages a round, on one connection.`],
  };
};

async function spreadOver(
  lab: Lab,
  plan: Plan,
  topicCount: number,
): Promise<Contender & { peakResidentBytes(): number }> {
  const { process: server, pulsarPort } = await startGeminga(lab, plan.script);
  const topics = Array.from({ length: topicCount }, (_, index) => `topic-${index}`);
  const connection = lab.own(await SpreadConnection.open(pulsarPort, topics));
  const publisher = await connection.publisher(UNBATCHED);
  return { server, publisher, peakResidentBytes: () => server.peakResidentBytes };
}
