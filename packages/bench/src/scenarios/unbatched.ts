import type { Lab } from '../lab.ts';
import { openNatsPublisher } from '../load/nats-publisher.ts';
import { formatNumber } from '../report/markdown.ts';
import type { Row } from '../report/row.ts';
import { interleave } from '../rounds.ts';
import { startNats } from '../servers/nats.ts';
import { type Contender, figuresOf, grpcDoor, publishRate, pulsarDoor, type Turn } from './contender.ts';
import { UNBATCHED, type Plan, type Scenario } from './scenario.ts';

const ROUND_MESSAGES = 500_000;
/** For trying a window, and for the TypeScript client. */
const SHORT_ROUND_MESSAGES = 150_000;
const TRIAL_ROUNDS_MAX = 3;
/** JetStream drops what is queued for a stream beyond 100,000 messages. */
const WINDOWS = [250, 1000, 4000, 16_000, 64_000];
const WINDOW_WITHOUT_NATS = 4000;

export const unbatched: Scenario = async (lab, plan) => {
  const messageCount = Math.ceil(ROUND_MESSAGES * plan.scale);
  const shortCount = Math.ceil(SHORT_ROUND_MESSAGES * plan.scale);
  const nats = await jetStream(lab, plan, shortCount);
  const window = nats?.window ?? WINDOW_WITHOUT_NATS;
  const pulsar = await pulsarDoor(lab, plan, UNBATCHED);
  const grpc = await grpcDoor(lab, plan, UNBATCHED);

  const turns = await interleave<'nats' | 'pulsar' | 'grpc', Turn | undefined>(lab, plan.roundCount, {
    nats: () => nats && publishRate(nats, messageCount, window),
    pulsar: () => publishRate(pulsar, messageCount, window),
    grpc: () => publishRate(grpc, shortCount, window),
  });
  const rowOf = (name: string, results: readonly (Turn | undefined)[]): Row => ({
    name,
    unit: 'msg/s',
    ...figuresOf(results.filter((turn) => turn !== undefined)),
  });

  const peerRow = nats && rowOf(`Unbatched 100 B, NATS ${nats.version}, no sync`, turns.nats);
  const baseline = peerRow
    ? { name: 'JetStream', figure: peerRow.figure }
    : { name: 'no nats-server on PATH' };
  return {
    rows: [
      {
        ...rowOf('Unbatched 100 B', turns.pulsar),
        baseline,
        target: { bound: 'at least', limit: 1, relative: true },
      },
      { ...rowOf('Unbatched 100 B, gRPC client', turns.grpc), baseline },
      ...(peerRow ? [peerRow] : []),
    ],
    notes: [
      `Unbatched: ${formatNumber(messageCount)} messages a round (${formatNumber(shortCount)} for the gRPC client), with up to ${formatNumber(window)} unconfirmed.`,
      ...(nats ? [`That window suited JetStream best. Its msg/s by window: ${nats.trials}.`] : []),
    ],
  };
};

interface JetStream extends Contender {
  readonly version: string;
  /** The one at which it was fastest. */
  readonly window: number;
  readonly trials: string;
}

async function jetStream(lab: Lab, plan: Plan, trialCount: number): Promise<JetStream | undefined> {
  const nats = await startNats(lab);
  if (!nats) return undefined;
  const publisher = lab.own(await openNatsPublisher(nats.port, UNBATCHED.messageBytes));
  const contender = { server: nats.process, publisher };

  const turns = await interleave(
    lab,
    Math.min(plan.roundCount, TRIAL_ROUNDS_MAX),
    Object.fromEntries(WINDOWS.map((window) => [window, () => publishRate(contender, trialCount, window)])),
  );
  const rates = WINDOWS.map((window) => ({ window, rate: figuresOf(turns[window] ?? []).figure.median }));
  const { window } = rates.reduce((best, next) => (next.rate > best.rate ? next : best));
  const trials = rates
    .map(({ window, rate }) => `${formatNumber(rate)} at ${formatNumber(window)}`)
    .join('; ');
  return { ...contender, version: nats.version, window, trials };
}
