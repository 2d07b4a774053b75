import { describeUnderLoad } from './rig.ts';

describeUnderLoad(
  'on three etcd members',
  (rig) => {
    test('each is killed in turn, history is compacted, and the topic still fails over', async () => {
      const { etcd, brokers } = rig.cluster;
      for (const member of etcd.members) {
        await member.kill();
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
