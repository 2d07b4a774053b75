export type { ChangingEtcdTls, EtcdTls } from './credentials.ts';
export * from './etcd-store.ts';
export type { EtcdAuth } from './member.ts';
export { isEtcdTrouble } from './failures.ts';
