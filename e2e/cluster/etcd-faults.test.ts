import { eventually } from './load.ts';
import { describeUnderLoad } from './rig.ts';

describeUnderLoad(
  'on three etcd members',
  (rig) => {
    test('the topic moves while each is dead in turn, and fails over after a compaction', async () => {
      const { etcd, brokers } = rig.cluster;
      for (const member of etcd.members) {
        const owner = await rig.owner();
        const next = brokers.find((broker) => broker !== owner);
        await member.kill();
        // A move needs etcd, which sending alone may not. It can be refused while the others elect a leader.
        await eventually(async () => {
          try {
            await rig.moveTo(next);
            return true;
          } catch (error) {
            if (error.retryable) return false;
            throw error;
          }
        });
        await rig.load.goesOn();
        await member.restart();
      }
      await etcd.compact();
      const owner = await rig.owner();
      await owner.kill();
      await rig.load.goesOn();
      expect(await rig.owner()).toBe(brokers.find((broker) => broker !== owner));
      await rig.load.finish({ mayRepeat: true });
    });
  },
  { etcd: { members: 3 } },
);
