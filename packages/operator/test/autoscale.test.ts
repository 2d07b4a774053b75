import { advise } from '../src/cluster/plan/autoscale.ts';
import { bookies, brokers, cluster, pool } from './seen.ts';

const autoscaling = { minReplicas: 2, maxReplicas: 8, settlingMs: 1000, target: 0.6 };
const AUTO = { autoscaling };

// prettier-ignore
test.each([
  ['a pool without autoscaling', [brokers('99%, 99%')], undefined],
  ['brokers on target', [brokers('60%, 60%', AUTO)], undefined],
  ['a little above it', [brokers('65%, 65%', AUTO)], undefined],
  ['well above it', [brokers('95%, 95%', AUTO)], 4],
  ['one hot broker, which is for the balancer', [brokers('99%, 5%', AUTO)], undefined],
  ['no further than the bound', [brokers('95%, 95%', { autoscaling: { ...autoscaling, maxReplicas: 3 } })], 3],
  ['idle brokers go one at a time', [brokers('0%, 0%, 0%, 0%', AUTO)], 3],
  ['down to the bound', [brokers('0%, 0%', AUTO)], undefined],
  ['not if the rest would be near the target', [brokers('35%, 35%, 35%', AUTO)], undefined],
  ['not while one has not reported', [brokers('0%, 0%, ok', AUTO)], undefined],
  ['not while the last change is under way', [brokers('0%, 0%, 0%, 0%', { ...AUTO, wanted: 3 })], undefined],
  ['full bookies need a whole new ensemble', [bookies('61%, 61%, 61%', AUTO)], 6],
  ['and then no more', [bookies('61%, 61%, 61%, 0%, 0%, 0%', AUTO)], undefined],
  ['one full bookie needs one', [bookies('61%, 10%, 10%', AUTO)], 4],
  ['or none, if an ensemble has room', [bookies('61%, 10%, 10%, 10%', AUTO)], undefined],
  ['also in another pool', [bookies('61%, 10%, 10%', AUTO), pool('b-bookie', '0%')], undefined],
  ['a pool answers only for its own full ones', [bookies('10%, 10%', AUTO), pool('b-bookie', '90%')], undefined],
  ['empty bookies go', [bookies('5%, 5%, 5%, 5%', AUTO)], 3],
  ['but not below the ensemble', [bookies('5%, 5%, 5%', AUTO)], undefined],
])('%s', (_, pools, replicas) => {
  expect(advise(pools[0]!, cluster(pools))?.replicas).toBe(replicas);
});

test('bounds apply at once, and the rest after the settling time', () => {
  const [outside, busy] = [brokers('ok', AUTO), brokers('95%, 85%', AUTO)];
  expect(advise(outside, cluster([outside]))).toMatchObject({ replicas: 2, settlingMs: 0 });
  expect(advise(busy, cluster([busy]))).toMatchObject({
    settlingMs: 1000,
    why: 'load is 90% on average and 95% at most, and the target is 60%',
  });
});
