import { type LocalEtcd, startEtcd } from '../src/testing/index.ts';
import { describeStoreContract } from './contract.ts';
import { connect, describeWithEtcd } from './etcd-support.ts';

describeWithEtcd('etcd', () => {
  let etcd: LocalEtcd;
  let stores = 0;
  beforeAll(async () => {
    etcd = await startEtcd();
  });
  afterAll(() => etcd.stop());

  describeStoreContract('under a prefix', async () => {
    const url = `${etcd.url}/${++stores}`;
    return { store: await connect(url), reopen: () => connect(url), compactHistory: () => etcd.compact() };
  });
});
