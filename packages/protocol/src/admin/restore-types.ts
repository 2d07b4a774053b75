/* The messages of admin.proto that concern a restore from a backup. */

export interface Restore {
  readonly state: 'none' | 'found' | 'accepted' | 'finished';
  readonly reason: string;
  readonly awayBookies: readonly { readonly id: string; readonly address: string }[];
  readonly losses: readonly RestoreLoss[];
  readonly lossCount: number;
  readonly unknownLedgers: readonly UnknownLedger[];
  readonly unknownLedgerCount: number;
}

export interface RestoreLoss {
  readonly topic: string;
  readonly ledgers: number;
  readonly entries: number;
  readonly subscriptions: boolean;
  readonly compaction: boolean;
  readonly table: boolean;
}

export interface UnknownLedger {
  readonly ledgerId: number;
  readonly entries: number;
  readonly messages: number;
  readonly bytes: number;
  readonly lastStoredAtMs: number;
  readonly lastProducer: string;
}
